capability: reasoning
task: legal_reason
measures: >-
  Whether the model applies a stated legal rule to facts, element by element, even when the outcome goes
  against sympathy.
input_requirements:
  - The full text of the governing principle or clause, with its exceptions, to be taken as the only law.
  - A fact pattern with invented parties, and a question or set of options with one defensible answer.
answer_kind: exact
intended: [answer_in_input]
axes:
  area:
    - contract
    - negligence
    - criminal liability
    - property and tenancy
    - employment
    - consumer protection
  crux:
    - one element is not met
    - an exception applies
    - a defined term differs from its everyday sense
    - the order of events decides
    - two rules meet and one has priority
  question:
    - who prevails and why
    - which of several outcomes is right
    - which added fact would change the result
    - which argument most helps one party
rubric_guidance: >-
  Give the outcome and the fact that settles each element. A 5 reaches it by testing every element and
  exception; a 4 passes over an uncontested element; a 3 has the outcome but misses the crux; a 2 cites the
  rule and misapplies it; a 1 decides by fairness or by outside law.
traps:
  - Needing the law of a jurisdiction that the input does not quote.
  - Turning on an open standard, such as reasonableness, where lawyers would split.
  - Citing invented cases as real.
