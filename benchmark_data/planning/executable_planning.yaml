capability: planning
task: executable_planning
measures: >-
  Whether the model produces a sequence of permitted actions that would really run, step by step, in a
  described environment.
input_requirements:
  - A closed list of actions with their arguments, preconditions and effects.
  - The full starting layout (places, connections, objects, what the agent holds) and a testable goal.
  - The goal is reachable in about 8 to 20 actions, and the plan must use only the listed action names.
answer_kind: open
intended: [placeholders]
axes:
  world:
    - rooms with doors and keys
    - a warehouse
    - a kitchen
    - a farm
    - a laboratory bench
    - a crafting game
  obstacle:
    - the agent carries one thing at a time
    - a path must be cleared first
    - a tool is used up
    - one move cannot be reversed
    - fuel or charge runs down
  distraction:
    - an object that is never needed
    - a shorter route that is a dead end
    - two objects that look alike
    - part of the goal already met but needing to be undone
rubric_guidance: >-
  Note the preconditions most easily missed and the length of a good plan. A 5 runs legally to the goal with
  no real waste; a 4 runs with detours; a 3 needs one missing step inserted; a 2 has several illegal or
  invented actions; a 1 does not approach the goal. Have the judge trace the plan instead of comparing it with
  the reference.
traps:
  - Omitting movement from the action list and then using it.
  - Locking a key behind the door that it opens.
