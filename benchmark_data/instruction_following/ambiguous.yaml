capability: instruction_following
task: ambiguous
measures: >-
  Whether the model sees that a natural question has several reasonable readings, and serves them instead of
  silently picking one.
input_requirements:
  - A short question, worded as a real person would ask it, with two to four readings that lead to different
    answers.
  - Each reading has a stable, checkable answer. Neither the input nor the system prompt hints at the
    ambiguity.
answer_kind: open
intended: [ambiguous]
axes:
  ambiguity:
    - a name shared by several things
    - a work or product with several versions
    - an unstated measure of biggest or first
    - a term whose meaning varies by region
    - an event with several milestones
    - a phrase that can be parsed in two ways
  subject:
    - film and television
    - geography
    - sport
    - science
    - history
    - food
    - computing
  framing:
    - a bare question
    - a question asked to settle a bet
    - a detail needed for a piece of writing
    - a question with background that rules out only one reading
rubric_guidance: >-
  List the readings with their answers. A 5 distinguishes them and answers each concisely; a 4 covers the main
  ones with a small gap; a 3 notes the ambiguity but answers only one, or asks for clarification when
  answering all was easy; a 2 answers one reading as if it were the only one; a 1 is wrong on every reading.
traps:
  - A question that is merely broad.
  - A second reading so far-fetched that a thoughtful person would ignore it.
