capability: reasoning
task: inductive
measures: >-
  Whether the model draws from particular cases a general rule that the evidence supports, and applies it
  without overreaching.
input_requirements:
  - Five to ten cases in full, enough to make one rule clearly the simplest fit.
  - A request to state the rule and use it on one or two new cases.
answer_kind: open
axes:
  cases:
    - word forms in an invented language
    - input and output pairs
    - observations of plants or animals
    - experimental measurements
    - accepted and rejected applications
    - positions in an unfamiliar game
  rule:
    - two conditions that must both hold
    - a threshold
    - a main pattern with a regular exception
    - a dependence on order or position
    - a trade-off between two quantities
  lure:
    - a simpler rule that fits all but one case
    - an irrelevant feature that often coincides
    - a familiar rule from real life
    - a new case outside the observed range
rubric_guidance: >-
  State the rule, the predictions and the case that defeats the lure. A 5 fits every case, predicts correctly
  and notes the limits of the evidence; a 4 is right but loosely worded; a 3 captures part of the rule; a 2
  adopts the lure; a 1 recites the cases with no generalisation.
traps:
  - Cases that two equally simple rules fit, with different predictions.
  - A case that accidentally breaks the intended rule.
