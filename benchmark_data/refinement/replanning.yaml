capability: refinement
task: replanning
measures: >-
  Whether the model adapts an existing plan to new circumstances, keeping what still works and changing what
  no longer does.
input_requirements:
  - The goal, the original plan in five to ten steps, and which steps are already done.
  - A development that invalidates some steps directly and at least one indirectly, and the format for the
    revised steps.
answer_kind: open
shape: [history]
intended: [flawed_input]
axes:
  activity:
    - cooking for guests
    - a journey
    - a home repair
    - a study programme
    - a community event
    - a product release
  development:
    - a resource is gone
    - the deadline moves closer
    - the goal changes
    - a step has failed
    - a new rule applies
    - feedback shows that steps are missing
  stage:
    - before anything has begun
    - just after the start
    - after an irreversible commitment
    - close to the end
rubric_guidance: >-
  Say which steps must change and which should survive. A 5 reaches the goal from the present state, follows
  the indirect effects and keeps the format; a 4 makes a needless change; a 3 patches only the step directly
  hit; a 2 starts over as if nothing were done, or relies on what is lost; a 1 repeats the old plan.
traps:
  - A change that one substituted word resolves.
  - Leaving no feasible way to the goal.
