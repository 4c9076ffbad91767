capability: reasoning
description: >-
  Reaching a conclusion by steps that hold. It spans formal deduction, mathematics, law and tables, as well as
  the uncertain inference that leads from observations to rules, explanations and hypotheses.
