capability: tool_usage
task: coding_for_math
measures: >-
  Whether the model hands a mathematical problem to a code interpreter as a correct program, instead of
  guessing at the result.
input_requirements:
  - A description of a Python tool, with the tags that wrap a call, the libraries available and how output
    comes back.
  - A fully specified problem that is impractical by hand, with its data and the precision wanted.
answer_kind: open
intended: [placeholders, mixed_languages]
axes:
  mathematics:
    - integration or differential equations
    - optimisation
    - statistics and curve fitting
    - counting by search
    - linear algebra
    - number theory
  motive:
    - a homework check
    - an engineering estimate
    - a financial decision
    - analysing measurements
    - a puzzle
  output:
    - one number to a stated precision
    - a comparison of two scenarios
    - a table over a range of inputs
    - a labelled plot with its key figure
    - a result and an independent check of it
rubric_guidance: >-
  Describe the right formulation and its numerical or boundary pitfall. A 5 calls the tool properly with code
  that would run, print what is asked and be right, and explains the method; a 4 has a cosmetic lapse; a 3 has
  a sound method with one bug; a 2 models the wrong problem or ignores the call format; a 1 asserts a result
  with no code.
traps:
  - A reference that reports output from code that was never run.
  - A problem that mental arithmetic solves, or that needs files or a network.
