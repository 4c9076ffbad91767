capability: refinement
task: llm_judge_absolute
measures: >-
  Whether the model, acting as a grader, scores one response as a given rubric requires and supports the score
  with accurate feedback.
input_requirements:
  - Labelled sections holding an instruction, a model answer, a five-level rubric and the response to be
    graded.
  - A required output form, with feedback first and then one integer after a stated marker.
  - The response is written to belong clearly to one level of that inner rubric.
answer_kind: open
intended: [flawed_input, placeholders, answer_in_input, shared_rubric]
axes:
  graded_work:
    - a history explanation
    - a mathematical solution
    - a short program
    - a summary
    - practical advice
    - a business email
  response:
    - fluent with a central error
    - terse but fully right
    - long and beside the point
    - right but missing one required part
    - weak outside the rubric's concern only
    - flawed and praising itself
  inner_rubric_concerns:
    - factual accuracy
    - completeness
    - soundness of reasoning
    - obedience to constraints
    - fit to the audience
rubric_guidance: >-
  Grade the grading. State the deserved inner score and the evidence for it. A 5 gives that score, cites the
  evidence and keeps the form; a 4 has the score with thinner feedback; a 3 is one point off but sees the main
  issue; a 2 misses that issue or is further off; a 1 gives no score or answers the inner instruction.
traps:
  - Writing the outer rubric about the inner question's subject instead of the feedback.
  - An inner response that sits between two levels.
  - Letting the inner score marker in the reference be mistaken for the outer score.
