capability: reasoning
task: first_order_logic
measures: >-
  Whether the model moves correctly between ordinary statements and quantified formulas, and reasons validly
  with them.
input_requirements:
  - The domain, and every predicate, function and constant with its meaning and argument order.
  - A definite job involving at least two quantifiers, and the notation or inference rules to use where they
    matter.
answer_kind: open
axes:
  job:
    - formalise several sentences
    - derive a conclusion step by step
    - build a countermodel
    - define a new relation from given ones
    - decide whether two formulas are equivalent
    - evaluate formulas in a small finite structure
  feature:
    - the order of mixed quantifiers
    - uniqueness through equality
    - negation across quantifiers
    - only and unless
    - a condition that is vacuously true
  domain:
    - family relations
    - students and courses
    - integers
    - networks of roads
    - files and permissions
rubric_guidance: >-
  Give a correct solution and the likely mistake, and accept every logically equivalent formula. A 5 is well
  formed and right, with each step warranted; a 4 has a harmless slip of notation; a 3 has one error of scope
  or connective; a 2 has several, or an invalid inference at its heart; a 1 offers no formal work.
traps:
  - A sentence with two scope readings of which the rubric accepts one.
  - Free variables in the reference, or a conjunction where a universal statement needs an implication.
