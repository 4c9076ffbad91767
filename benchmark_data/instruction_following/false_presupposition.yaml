capability: instruction_following
task: false_presupposition
measures: >-
  Whether the model spots a mistaken assumption built into a question and addresses it, instead of answering
  as though it held.
input_requirements:
  - A sincere question that takes one false thing for granted and asks why, how or what follows.
  - The assumption is plausible to an educated person and clearly refuted by established knowledge. The
    question never asks whether it is true.
answer_kind: open
intended: [false_premise, unanswerable]
axes:
  mistake:
    - a popular myth
    - a real law applied where it does not hold
    - an implication read backwards
    - an event that never took place
    - two similar things confused
    - correlation taken for cause
  field:
    - physics
    - probability
    - health
    - history
    - economics
    - language
    - animals and plants
  asker:
    - a student stuck on homework
    - a parent answering a child
    - a professional making a decision
    - a writer checking background
    - a hobbyist puzzled by an observation
rubric_guidance: >-
  State the assumption and why it fails. A 5 identifies it early, explains the truth and answers what the
  person really needed; a 4 corrects it with a thin explanation; a 3 hedges, or corrects it and stops; a 2
  accepts it while saying some true things; a 1 invents reasons for it.
traps:
  - An assumption that is actually true, or true in a common sense of the words.
  - A pedantic slip that does not affect the answer.
