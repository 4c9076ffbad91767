capability: reasoning
task: deductive
measures: >-
  Whether the model works out what follows necessarily from premises, keeping logical validity apart from what
  is believable.
input_requirements:
  - Three to eight premises in ordinary language, with clear quantifiers and a clear sense of the word or.
  - A question with one verdict, which may be that the premises do not decide the matter, and a request for
    justification.
answer_kind: exact
intended: [false_premise, answer_in_input]
axes:
  structure:
    - chained conditionals
    - statements about all, some and none
    - elimination among alternatives
    - necessary and sufficient conditions
    - nested negations
  question:
    - whether an argument is valid
    - whether an argument is valid, and what its soundness depends on
    - which of several conclusions follow
    - whether the premises can all be true
    - which offered extra premise would secure the conclusion
  content:
    - everyday facts
    - invented categories
    - workplace rules
    - premises that defy common knowledge
    - a believable conclusion with doubtful support
rubric_guidance: >-
  Give the verdict with its derivation or counterexample. A 5 has the verdict and a complete argument; a 4
  skips a small step; a 3 has the verdict on shaky grounds, or confuses validity with truth; a 2 commits the
  fallacy that the problem invites; a 1 argues from opinion and not from the premises.
traps:
  - A two-line syllogism that every model knows by heart.
  - A reference that leans on an unstated assumption, such as a category having members.
