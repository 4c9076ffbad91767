capability: tool_usage
task: tool_making
measures: >-
  Whether the model builds a new, reusable function on top of an existing tool to solve a class of problems.
input_requirements:
  - The full code of one or two working Python functions, with a sample call.
  - A problem that they solve only in part, with concrete data, and a request for a new function in a fenced
    block that calls them.
  - What the new function takes and returns.
answer_kind: open
intended: [placeholders]
axes:
  domain:
    - number puzzles
    - text processing
    - dates and schedules
    - routes and networks
    - sequences in biology
    - stock and prices
  extension:
    - aggregate the tool's results over many inputs
    - search for the input that gives a target result
    - combine two tools
    - adapt data that the tool cannot take directly
    - rank options by the tool's output
  edge_case:
    - empty input
    - ties
    - the tool signals failure
    - an exclusive upper bound
    - repeated items
rubric_guidance: >-
  State the expected result on the given data and on the edge case. A 5 reuses the tool, takes its data as
  parameters and is right on both; a 4 misses only the edge case; a 3 is right but reimplements the tool or
  fixes the data in the code; a 2 misuses the tool or returns a wrong result; a 1 supplies no function.
traps:
  - An existing tool that has an unintended bug or already solves the problem.
  - A reference that stops at an intermediate value.
