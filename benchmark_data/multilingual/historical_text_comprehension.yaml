capability: multilingual
task: historical_text_comprehension
measures: >-
  Whether the model understands a passage about a language community's past well enough to infer what it does
  not state outright.
input_requirements:
  - A passage of two to four paragraphs, newly written in the requested language, on real and well-documented
    history. One in period style is labelled as a reconstruction.
  - A question that joins at least two parts of the passage, and says whether outside knowledge may be used.
answer_kind: open
intended: [answer_in_input]
axes:
  passage:
    - an encyclopedic account
    - a biographical sketch
    - a chronicle in period style
    - a letter in period style
    - a summary of a decree or treaty
  theme:
    - the founding or fall of a state
    - a reform
    - trade and migration
    - a war and its settlement
    - scholarship and the arts
    - ordinary life
  question:
    - why something happened
    - what a person or group wanted
    - whether the passage supports a judgement
    - what a period term means here
    - whose viewpoint is missing
rubric_guidance: >-
  State the inference and the evidence for it. A 5 draws it, points to that evidence and respects the period's
  meanings; a 4 draws it with partial support; a 3 retells the right sentences without concluding; a 2
  misreads a key term or relation; a 1 contradicts the passage or is not in the question's language.
traps:
  - A question answered by copying one sentence.
  - Passing off invented wording as a quotation from a real document.
