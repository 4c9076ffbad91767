capability: instruction_following
task: education_content_creation
measures: >-
  Whether the model produces teaching material that is correct, pitched at the stated learners and built to
  the teacher's requirements.
input_requirements:
  - The exact concept, who the learners are and what they already know.
  - The kind of material and three or more checkable requirements, such as duration, number of items or a
    misconception to confront.
  - Any source text or list of topics that the material must use.
answer_kind: open
intended: [placeholders]
axes:
  material:
    - a textbook section
    - a lesson plan
    - a quiz with an answer key
    - a sequence of course topics
    - worked examples with exercises
    - a hands-on activity
  subject:
    - mathematics
    - natural science
    - history
    - grammar and writing
    - programming
    - economics
    - music
  learners:
    - young children
    - secondary pupils
    - university students
    - adults retraining for work
    - a class of widely mixed ability
rubric_guidance: >-
  Name the facts that must be right and the prerequisites that must come first. A 5 could be used in class
  unchanged; a 4 needs one small edit; a 3 is accurate but misses a requirement or the learners' level; a 2
  would teach an error or has a wrong answer key; a 1 discusses the topic without producing the material.
traps:
  - A request for a general essay, with no learner in view.
  - Asking for a whole course, which no single reply can hold.
