capability: reasoning
task: hypothesis_proposal
measures: >-
  Whether the model proposes research hypotheses that are new relative to the given findings, grounded in them
  and open to refutation.
input_requirements:
  - A research area and three to five specific findings that leave a gap or tension. Present invented results
    as the user's own, with no citations.
  - How many hypotheses are wanted (two or three), each with a mechanism and a way to test it.
answer_kind: creative
axes:
  field:
    - machine learning
    - ecology
    - psychology
    - materials science
    - public health
    - economics
    - human-computer interaction
  gap:
    - two results that seem to conflict
    - an effect with no known mechanism
    - an effect missing in one group
    - a method that fails at scale
    - an unexpected side effect
  means_of_testing:
    - a small controlled experiment
    - existing records only
    - a long field study
    - computer simulation
rubric_guidance: >-
  Say which findings a hypothesis must account for. A 5 offers distinct hypotheses, each with a mechanism and
  a prediction that could fail; a 4 has one weaker member; a 3 is plausible but untestable or repetitive; a 2
  restates the background; a 1 conflicts with it. Hypotheses absent from the reference can earn full marks.
traps:
  - Background that already gives the hypothesis away.
  - Attributing made-up findings to real researchers.
