capability: planning
task: constrained_planning
measures: >-
  Whether the model finds a workable plan when hard constraints rule out the usual way of doing things.
input_requirements:
  - The current situation, the goal and the normal approach.
  - Three to five hard constraints with figures, at least two of which interact. Preferences are marked as
    such.
  - At least one plan must satisfy all the hard constraints.
answer_kind: open
axes:
  operation:
    - an evacuation drill
    - a delivery round
    - catering for a crowd
    - a staff rota
    - a building job
    - a harvest
    - a software migration
  tightest_constraint:
    - a spending cap
    - a fixed deadline
    - a route or facility out of use
    - too few qualified people
    - a regulation
    - limited power or water
  objective:
    - finish soonest
    - spend least
    - serve the most people
    - disturb normal work least
    - keep the widest safety margin
rubric_guidance: >-
  List the constraints with the arithmetic that tests them. A 5 meets every one, shows that it does and serves
  the objective well; a 4 is feasible but plainly wasteful; a 3 leaves one constraint unaddressed; a 2
  violates one; a 1 restates the normal approach. A polished plan that is infeasible never exceeds 2.
traps:
  - Constraints with no numbers, which any plan can claim to meet.
  - Constraints that are jointly impossible. Build the solution first.
