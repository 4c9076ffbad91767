capability: planning
task: reward_modeling
measures: >-
  Whether the model can write or repair a reinforcement learning reward function whose best policy is the
  behaviour that is wanted.
input_requirements:
  - A fenced block of Python for the environment's observations, with each variable's meaning, shape and unit,
    and the desired behaviour in words.
  - The required signature and return value, and a rule that only the given variables may be used. These may
    stand in the system prompt.
  - For a repair, the current function and what the trained agent does wrong.
answer_kind: open
intended: [flawed_input, placeholders]
axes:
  agent:
    - a legged robot
    - a robot arm
    - a drone
    - a vehicle
    - a balancing platform
    - a building's climate controller
  job:
    - write the reward from scratch
    - repair a reward that the agent exploits
    - add guidance to a sparse reward
    - rebalance terms using training statistics
    - add a new requirement to a working reward
  tension:
    - speed against stability
    - progress against energy use
    - precision against smoothness
    - reaching a target against avoiding hazards
rubric_guidance: >-
  Name the terms that are needed, their signs and the likeliest exploit. A 5 is runnable, uses only given
  variables, scales its terms sensibly and closes the exploit; a 4 has a doubtful weight; a 3 rewards the goal
  but can be gamed; a 2 has a wrong sign, shape or undefined variable; a 1 rewards something else. Never
  require particular constants.
traps:
  - A goal that the observations cannot measure.
  - A reference that quietly introduces variables of its own.
