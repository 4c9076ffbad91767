capability: refinement
description: >-
  Improving or assessing work that already exists. The model finds what is really wrong with a draft, program,
  plan or argument, with or without feedback, fixes that, and leaves the sound parts alone.
