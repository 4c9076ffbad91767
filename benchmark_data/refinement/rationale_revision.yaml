capability: refinement
task: rationale_revision
measures: >-
  Whether the model locates every faulty step in someone's reasoning, explains it, and rebuilds the chain to
  the right answer.
input_requirements:
  - A well-posed problem with one answer, and a numbered solution of four to eight steps.
  - One or two planted errors, with later steps following consistently from them.
  - A request to identify the errors and give a corrected solution, without saying how many there are.
answer_kind: exact
shape: [verifiers]
intended: [flawed_input, contradiction]
axes:
  subject:
    - everyday arithmetic
    - probability
    - mechanics
    - chemical quantities
    - geometry
    - interest and percentages
  error:
    - a misread condition
    - a formula used outside its range
    - a unit mix-up
    - a slip in calculation
    - an overlooked case
    - an unjustified assumption
  placement:
    - in the first step
    - midway, in a routine-looking step
    - in the final interpretation
    - in two independent steps
    - in two steps that nearly cancel
rubric_guidance: >-
  Identify the faulty steps by number and give the true answer. A 5 finds each, says why it fails and corrects
  all that follows; a 4 does so with a weak explanation; a 3 solves afresh without locating the errors, or
  finds only one of two; a 2 blames sound steps and stays wrong; a 1 endorses the solution.
traps:
  - Unplanned errors in the steps meant to be sound.
  - Calling a legitimate choice of method or rounding an error.
