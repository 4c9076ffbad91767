capability: planning
task: personal_assistant
measures: >-
  Whether the model turns a person's commitments, tasks and preferences into a timetable that they could keep.
input_requirements:
  - Fixed appointments with times, flexible tasks with durations and deadlines, and travel times where places
    differ.
  - Preferences and priorities in the person's own words, and the hours available.
answer_kind: open
axes:
  person:
    - a working parent
    - a student
    - a shift worker
    - a freelancer
    - a carer for a relative
    - a manager with a remote team
  squeeze:
    - more tasks than hours
    - two commitments that clash, one of them movable
    - errands tied to opening hours
    - a task that waits on someone else
    - demanding work that only suits certain hours
  input_style:
    - tidy lists
    - a rambling voice note
    - a calendar plus new messages
    - yesterday's plan with changes
rubric_guidance: >-
  Identify the fixed points and the trade-off that the day forces. A 5 has no overlaps, allows for travel and
  meals, and says what it moved or dropped and why; a 4 overlooks one preference; a 3 silently loses a task or
  is unrealistically tight; a 2 breaks a fixed commitment; a 1 gives tips and no timetable.
traps:
  - A day so empty that any arrangement works.
  - Durations left out of the input but enforced by the rubric.
