capability: refinement
task: code_revision
measures: >-
  Whether the model diagnoses what is wrong with a piece of code and repairs it without changing what already
  works.
input_requirements:
  - A complete snippet of 10 to 60 lines in a fenced block, using only the standard library, with its purpose
    stated or evident.
  - One to three planted faults, and a request for corrected code with an explanation. Any log shown is
    exactly what the code would produce.
answer_kind: open
intended: [flawed_input]
axes:
  language:
    - Python
    - JavaScript
    - Java
    - C++
    - Go
    - SQL
  fault:
    - a boundary error
    - an unhandled empty or missing value
    - needlessly slow work on large inputs
    - a wrong numeric type or rounding
    - duplicates handled wrongly
    - a condition with faulty logic
  evidence:
    - the code alone
    - expected and actual output
    - a failing test
    - a user's vague complaint
    - a reviewer's comment that blames the wrong line
rubric_guidance: >-
  Name each fault with an input that exposes it. A 5 fixes all, keeps the interface and explains the causes; a
  4 fixes all with a thin explanation; a 3 fixes the visible symptom and leaves another fault; a 2 diagnoses
  without a working fix, or adds a bug; a 1 changes only style.
traps:
  - Comments or names that give the bug away.
  - Stock exercises, such as testing for primes, whose fixes are memorised.
