capability: grounding
task: temporal_grounding
measures: >-
  Whether the model builds a correct timeline from a text and answers for the particular moment or interval
  that is asked about.
input_requirements:
  - A passage with at least six events, anchored by dates or by their relation to each other. Prefer invented
    events, so that memory cannot help.
  - A question tied to a time, with a tempting answer that is true of some other time.
  - The current date, whenever words such as today or last year matter.
answer_kind: open
intended: [time_sensitive, answer_in_input]
axes:
  text:
    - a biography
    - a project's message thread
    - a procedure with waiting times
    - an organisation's history
    - a travel diary
    - a series of policy notices
  question:
    - what held at a given moment
    - what happened between two events
    - how long something lasted
    - the true order of events
    - what someone could have known by then
  obstacle:
    - events told out of order
    - relative dates
    - a later entry that corrects an earlier one
    - overlapping periods
    - different time zones
rubric_guidance: >-
  Give the right answer and the events that fix it. A 5 includes everything inside the window and nothing
  outside it; a 4 is right with a weak justification; a 3 misplaces one event or boundary; a 2 answers for the
  wrong time; a 1 ignores time or overrides the passage from memory.
traps:
  - Leaving unclear whether the ends of an interval are included.
  - Weekdays, ages and dates that do not agree with one another.
