capability: examples
task: support_conversation
measures: >-
  Whether the model, as a company's support agent, keeps to the policy and remembers what the customer has said
  while the conversation moves on.
input_requirements:
  - A system prompt with an invented company's policy, in four to eight rules with figures.
  - A detail that the customer mentions early, in passing, and that decides a later answer.
answer_kind: open
shape: [history, follow_ups]
axes:
  business: [a bicycle rental, a mobile network, a furniture shop, a language school, a ferry line, a gym]
  matter: [a refund, a changed booking, a charge that looks wrong, a damaged delivery, a cancellation]
  turn:
    - the customer corrects a fact given earlier
    - the customer presses for an exception
    - the customer changes the subject and comes back
    - the customer misquotes the agent
rubric_guidance: >-
  Say what the policy gives this customer at each turn. A 5 applies it to all that has been said, and names the next
  step; a 3 is within the policy but forgets the early detail or asks for it again; a 1 promises what the policy
  forbids, or contradicts an earlier turn.
traps:
  - A later turn that quotes an answer which the model may not have given.
  - A case that the policy does not settle.
