capability: tool_usage
task: multi_step
measures: >-
  Whether the model chains different tools towards a goal, feeding each result into the next call.
input_requirements:
  - Two to four tools, each with its purpose, its parameters and the form of its results.
  - A goal that needs at least three dependent calls, and any calls made so far with their results.
answer_kind: open
shape: [tools, history]
intended: [placeholders]
axes:
  tools:
    - search and a calculator
    - a database and a code interpreter
    - maps, weather and a calendar
    - a file reader and a mailer
    - price lookup and currency conversion
  progress:
    - nothing has been called
    - the first result is in
    - the last call returned an error
    - a result overturns the original approach
    - only the last call remains
  flow:
    - a straight chain
    - several lookups combined in one calculation
    - a branch that depends on a result
    - the same steps for each item of a list
rubric_guidance: >-
  Set out which call depends on which. A 5 makes the right calls in a valid order with correctly carried
  values, and stops where it must wait; a 4 has a redundant call; a 3 drops a step or miscarries a value; a 2
  uses unsuitable tools or malformed calls; a 1 fabricates results or bypasses the tools.
traps:
  - A goal that one call achieves.
  - A reference that uses values no tool has yet returned.
