capability: reasoning
task: competition_mwp
measures: >-
  Whether the model solves a contest-level mathematics problem that yields to an insight and not to routine
  calculation.
input_requirements:
  - An original problem, complete in words and notation, with no diagram.
  - One answer, as an integer or a short closed form, which can be reached by hand. All domains and ranges are
    stated.
answer_kind: exact
scoring: verifiers
axes:
  area:
    - number theory
    - combinatorics
    - algebra and polynomials
    - plane geometry
    - probability
    - sequences and functions
  idea:
    - symmetry
    - an invariant or parity
    - bounding and then checking cases
    - a substitution
    - a recurrence
    - counting or measuring in two ways
  asked_for:
    - how many objects qualify
    - a greatest or least value
    - the sum of all solutions
    - one exact quantity
rubric_guidance: >-
  State the answer and the pivotal steps, and allow any valid route. A 5 is right and fully justified; a 4 is
  right with a minor gap; a 3 finds the idea but slips or loses a case; a 2 makes some relevant progress, or
  states the right number without valid support; a 1 makes none.
traps:
  - Reusing a published contest problem.
  - An answer that has not been confirmed by a second method or by small cases.
  - A textbook exercise made long by large numbers.
