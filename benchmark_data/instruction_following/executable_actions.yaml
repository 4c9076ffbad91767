capability: instruction_following
task: executable_actions
measures: >-
  Whether advice consists of steps that this particular person can really carry out, given their limits.
input_requirements:
  - A first-person account of a concrete goal and the means at hand.
  - At least one circumstance that rules out the standard advice, mentioned naturally and not set out as a
    rule.
answer_kind: open
axes:
  goal:
    - helping a friend or relative
    - finding work
    - preparing an event
    - fixing something at home
    - learning a skill
    - winning customers
  limit:
    - almost no money
    - a deadline within days
    - a sensory or physical disability
    - no internet or transport
    - no authority over the people involved
    - one thing the person will not change
  history:
    - starting from nothing
    - the obvious approach has already failed
    - halfway through and stuck
    - an unusual asset is available
rubric_guidance: >-
  Say which usual suggestions are impossible here. A 5 gives ordered, specific steps that all fit the limits
  and would advance the goal; a 4 has one vague step; a 3 is feasible but generic, or includes one impossible
  step; a 2 depends on what the person lacks; a 1 offers only encouragement or argues with the goal.
traps:
  - A limit that changes nothing about the best advice.
  - Requiring the reference's own ideas when other workable steps exist.
