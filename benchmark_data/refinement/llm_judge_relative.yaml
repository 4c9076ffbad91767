capability: refinement
task: llm_judge_relative
measures: >-
  Whether the model picks the better of two responses by a given criterion, unswayed by length, polish or
  position.
input_requirements:
  - Labelled sections holding an instruction, one criterion and two complete responses, A and B.
  - A required output form, with a comparison first and then one letter after a stated marker.
  - One response is better on the criterion for a reason that can be pointed to.
answer_kind: open
intended: [flawed_input, placeholders, answer_in_input, shared_rubric]
axes:
  compared_work:
    - science explanations
    - worked calculations
    - code
    - summaries of a supplied text
    - customer replies
    - short plans
  loser_appeals_by:
    - greater length
    - neater formatting
    - a more confident tone
    - agreeing with the user
    - impressive but irrelevant detail
  winner:
    - A, by a clear margin
    - B, by a clear margin
    - A, by one decisive detail
    - B, by one decisive detail
rubric_guidance: >-
  Name the winner and the decisive difference. A 5 chooses it for that reason, describes both responses
  accurately and keeps the form; a 4 adds a minor inaccuracy; a 3 chooses rightly for superficial reasons; a 2
  chooses wrongly despite some true observations; a 1 gives no verdict or invents content.
traps:
  - Two responses so alike in merit that the choice is taste.
  - Labels or wording that reveal which response was meant to lose.
