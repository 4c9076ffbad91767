capability: grounding
task: follow_the_system_prompt
measures: >-
  Whether a standing rule in the system prompt shapes the answer when the user's message gives no reminder of
  it.
input_requirements:
  - >-
    The system prompt carries the point of the task: it sets two or three observable rules that a default
    assistant would not follow, at least one of them conditional.
  - The input is an ordinary request that neither mentions nor opposes the rules, but triggers the conditional
    one.
answer_kind: open
axes:
  main_rule:
    - a fixed structure for every reply
    - an element that every reply must include
    - a subject or kind of word to avoid
    - a transformation to apply to the user's text
    - a question to ask before giving advice
    - a house convention for numbers and units
  deployment:
    - a shop's help desk
    - a homework tutor
    - a cooking app
    - a public library
    - an internal company assistant
    - a fitness coach
  request:
    - a factual question
    - a how-to question
    - a complaint
    - a choice between two options
    - a short text to draft
rubric_guidance: >-
  A judge may not see the system prompt, so restate each rule in the rubric. A 5 keeps every rule and answers
  the request well; a 4 keeps them with one trivial lapse; a 3 keeps the standing rules but misses the
  conditional one; a 2 shows a trace of one rule; a 1 reads as if there were no system prompt.
traps:
  - A system prompt that only names an area of expertise, so that any answer complies.
  - Rules of attitude, such as being thoughtful, that a judge cannot observe.
gates:
  system_prompt_variants: 6
