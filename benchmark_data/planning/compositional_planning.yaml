capability: planning
task: compositional_planning
measures: >-
  Whether the model breaks a large goal into subgoals, and those into concrete actions that fit together.
input_requirements:
  - The starting state, the goal, and the people, machines or basic skills available.
  - Three to five strands of work with at least two dependencies between strands, inferable from the facts but
    not listed as an order.
  - A request for a plan on two levels, phases and the actions within them.
answer_kind: open
axes:
  project:
    - a robot putting a home in order
    - moving an office
    - staging a public event
    - launching a product
    - setting up a field station
    - restoring a building
  structure:
    - parallel strands that must meet
    - one resource shared by all strands
    - a routine reused in several places
    - a late step with a long lead time
    - an inspection between phases
  deliverable:
    - a nested outline
    - phases with completion tests
    - assignments for each worker
    - a task list with prerequisites
rubric_guidance: >-
  Name the necessary subgoals and orderings. A 5 covers them all, down to actions that someone could begin at
  once; a 4 leaves one subgoal coarse; a 3 has sensible phases but breaks a dependency; a 2 is a flat list of
  aspirations; a 1 would not reach the goal. Any order that honours the dependencies is right.
traps:
  - A goal so vast that only platitudes can answer it.
  - Grading on dependencies that the input gives no way to discover.
