capability: reasoning
task: high_school_mwp
measures: >-
  Whether the model turns a worded problem into secondary-school mathematics and carries the solution through
  accurately.
input_requirements:
  - A problem of three to six steps with all the quantities it needs, solvable without a calculator or a
    figure.
  - The form of the answer, including its unit and any rounding.
answer_kind: exact
scoring: verifiers
axes:
  topic:
    - equations and inequalities
    - exponents and logarithms
    - probability and counting
    - geometry and trigonometry
    - sequences
    - introductory calculus
    - averages and spread
  context:
    - savings and prices
    - journeys
    - building and design
    - games
    - a science experiment
    - farming
  wrinkle:
    - units that must be converted
    - a candidate solution that must be rejected
    - a figure that is not needed
    - working backwards from the outcome
    - two cases to treat separately
rubric_guidance: >-
  Record the answer and the intermediate values. A 5 sets the problem up properly and reaches the answer with
  visible working; a 4 is right but omits a unit or a step; a 3 has the right setup and one arithmetic slip; a
  2 has a wrong setup or an unsupported number; a 1 has no relevant mathematics. Equivalent forms and other
  methods are fine.
traps:
  - Data that describe an impossible object, such as a negative area. Substitute the answer back.
  - A bare formula to evaluate, with nothing to model.
