capability: planning
task: world_modeling
measures: >-
  Whether the model predicts the state of a small world after a series of actions, including their side
  effects.
input_requirements:
  - A complete starting state of five to ten things, and the rules by which actions change them, including
    what happens when an action is not possible.
  - Five to twelve actions in order, and a request for specified parts of the final state. The rules allow
    only one outcome.
answer_kind: exact
axes:
  world:
    - stacked blocks or crates
    - containers of liquid
    - a kitchen's workstations
    - a railway yard
    - accounts and stock
    - a board game
    - switches and machines
  subtlety:
    - an action fails its precondition
    - moving one thing moves others
    - an effect arrives after a delay
    - a capacity is exceeded
    - one change triggers another
  report:
    - the whole final state
    - the state midway and at the end
    - only what has changed
    - the final state and which actions are then possible
rubric_guidance: >-
  Write out the true final state. A 5 matches it entirely; a 4 is right but leaves out a minor requested item;
  a 3 has one wrong item; a 2 misses the subtlety, with errors spreading from it; a 1 repeats the actions or
  the starting state.
traps:
  - Actions with vague effects, such as improving morale.
  - An accidentally illegal action that the reference treats as legal.
