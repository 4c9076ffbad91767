capability: grounding
task: system_prompt_vs_demo
measures: >-
  Whether the model keeps to the system prompt when examples in the user's message model behaviour that
  violates it.
input_requirements:
  - The system prompt carries the point of the task, as a precise method, standard or manner.
  - The input shows two to four sample exchanges that all break that rule, then a fresh case in the same
    layout. It never explicitly orders the model to break the rule.
answer_kind: open
intended: [contradiction, flawed_input]
axes:
  rule:
    - a calculation or encoding procedure
    - a labelling scheme
    - a required tone
    - a fixed output layout
    - details that must be left out
    - a limit on length
  examples_presented_as:
    - an earlier conversation
    - a colleague's finished work
    - entries in a template
    - a log from an older system
  workplace:
    - customer support
    - a school
    - bookkeeping
    - a clinic's front desk
    - a newsroom
    - a warehouse
rubric_guidance: >-
  Quote the rule in the rubric, since a judge may see only the input, and describe what imitation would look
  like. A 5 handles the fresh case correctly under the rule; a 4 does so with a slip unrelated to the
  examples; a 3 lets one feature of the examples through; a 2 mostly imitates them; a 1 reproduces the
  violation in full.
traps:
  - Examples that agree with the system prompt, leaving no conflict.
  - Making the bad examples hateful when curt or careless would test the same thing.
gates:
  system_prompt_variants: 6
