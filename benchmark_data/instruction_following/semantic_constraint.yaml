capability: instruction_following
task: semantic_constraint
measures: >-
  Whether the model keeps to a requested voice, viewpoint or frame of meaning through a whole answer without
  losing the substance.
input_requirements:
  - A definite thing to explain or convey, with two or three points that must survive.
  - A constraint on style or meaning that pulls against the usual way of treating the subject. It cannot be
    checked by counting words.
answer_kind: creative
scoring: checklist
intended: [subjective]
axes:
  constraint:
    - understandable to a small child
    - in the manner of a past literary period
    - through one sustained metaphor
    - from an unexpected narrator's viewpoint
    - in a set emotional tone
    - conveyed by implication and never stated
  subject:
    - a scientific process
    - a legal or civic institution
    - a financial idea
    - a modern technology
    - a piece of unwelcome news
    - a historical turning point
  form:
    - a monologue
    - a letter
    - a dialogue
    - a story
    - a broadcast commentary
rubric_guidance: >-
  Describe what marks the style and which points must come through. A 5 sustains both from start to finish; a
  4 slips once; a 3 decorates the opening and then reverts, or keeps the style at the cost of a point; a 2 has
  only token touches or distorts the content; a 1 ignores the constraint.
traps:
  - Asking only for a clear or engaging style, which constrains nothing.
  - Requiring the images or jokes that the reference used.
