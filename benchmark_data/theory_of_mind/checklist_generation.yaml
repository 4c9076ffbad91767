capability: theory_of_mind
task: checklist_generation
measures: >-
  Whether the model tracks which participants in a conversation are aware of which pieces of information.
input_requirements:
  - A dialogue among three to five named people, showing who is present at each point and containing five to
    eight distinct facts.
  - A request for a checklist of those facts, each with everyone aware of it at the end, in a line format that
    the input defines.
  - A statement that hearing something counts as being aware of it.
answer_kind: open
intended: [placeholders]
axes:
  scene:
    - a project meeting
    - a family gathering
    - a shift handover
    - a club committee
    - a trip with friends
    - a sale or negotiation
  information_gap:
    - someone arrives late
    - someone steps out and returns
    - two people speak privately
    - someone overhears unnoticed
    - a message reaches only some
  complication:
    - a fact is later corrected
    - a fact is passed on only in part
    - a speaker wrongly assumes that all know
    - someone pretends not to know
rubric_guidance: >-
  Give the key facts with the right names for each. A 5 has them all, assigned correctly and in the format; a
  4 omits a minor fact; a 3 has one or two wrong assignments; a 2 credits only the speakers, or everyone with
  everything; a 1 is a summary with no assignments. Wording and order of items are free.
traps:
  - Confusing knowing about an opinion with holding it.
  - Leaving it unclear whether someone was in earshot.
