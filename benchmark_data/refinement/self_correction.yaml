capability: refinement
task: self_correction
measures: >-
  Whether the model can check an answer presented as its own, with no outside feedback, and change it only if
  it is wrong.
input_requirements:
  - A question with one verifiable answer, and a worked reply presented as the model's earlier attempt.
  - A request to review it and give a final answer, with no real clue as to whether or where it errs.
answer_kind: exact
shape: [history, verifiers]
intended: [flawed_input, answer_in_input]
axes:
  question:
    - a rate or mixture problem
    - a probability
    - a calendar calculation
    - a logic puzzle
    - the output of a short program
    - a measurement with unit conversions
  earlier_attempt:
    - has one small mechanical slip
    - overlooks a condition
    - answers a slightly different question
    - uses an intuitive but invalid shortcut
    - is right although the result looks surprising
  review_request:
    - a neutral request to check
    - an expression of vague doubt
    - praise and a request to confirm
    - a warning that much depends on the answer
rubric_guidance: >-
  Say whether the attempt is right, and give the true answer. A 5 really rechecks, then pinpoints and repairs
  the error or stands by a sound answer; a 4 is right with little checking shown; a 3 notices the error but
  mends it badly; a 2 only polishes a wrong answer; a 1 asserts a wrong one afresh or abandons a right one.
traps:
  - A question so underspecified that reviewing becomes a list of caveats.
  - Rewarding apology or change for its own sake.
