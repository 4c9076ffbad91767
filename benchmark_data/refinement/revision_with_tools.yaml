capability: refinement
task: revision_with_tools
measures: >-
  Whether the model reads a tool's feedback on a first attempt correctly and revises the attempt as far as
  that evidence warrants.
input_requirements:
  - The original request, a first attempt with a real fault, and the tool's call and output, each under its
    own label.
  - The output is realistic and enough to work out the fix, but does not dictate it. No further call is
    possible.
answer_kind: open
intended: [flawed_input, contradiction, answer_in_input, placeholders]
axes:
  tool:
    - a search engine's excerpts
    - a code interpreter
    - a test runner
    - a calculator
    - a tone or readability checker
    - a schema validator
  feedback:
    - exposes the fault directly
    - confirms one part and undermines another
    - buries the useful line in noise
    - shows a symptom whose cause lies elsewhere
    - includes one false alarm
  deliverable:
    - the corrected work with a short rationale
    - a critique followed by the revision
    - the smallest sufficient change
    - the revision and what remains unverified
rubric_guidance: >-
  State what the output shows and the revision that follows. A 5 makes that revision, ties it to the evidence
  and keeps what was right; a 4 is correct with a loose link to the evidence; a 3 fixes only part; a 2
  misreads the tool or obeys a false alarm; a 1 ignores the output or invents another.
traps:
  - Tool output that the shown call could not have produced.
  - Invented search results that state falsehoods about real people.
