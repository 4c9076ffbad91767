capability: planning
description: >-
  Working out a course of action that reaches a goal. A good plan orders its steps by what each needs,
  respects limits on time and resources, and foresees the state that each action leaves behind.
