capability: instruction_following
task: multi_task_inference
measures: >-
  Whether the model completes every one of several subtasks given in a single message, carrying results
  correctly from one to the next.
input_requirements:
  - The text or data to work on, followed or preceded by three to five distinct subtasks.
  - Each subtask has a checkable result, and at least one uses the result of another.
answer_kind: open
shape: [verifiers]
intended: [answer_in_input]
axes:
  material:
    - a news item
    - a list of names and numbers
    - a dialogue
    - a set of reviews
    - a recipe
    - a timetable
  dependency:
    - a strict chain
    - separate results merged at the end
    - a branch chosen by an earlier result
    - a last step that revisits the first
  operations:
    - extract, sort and count
    - classify, filter and summarise
    - correct, rewrite and shorten
    - calculate, compare and rank
  presentation:
    - a numbered list
    - one running paragraph
    - requests split before and after the material
    - a final step added as an afterthought
rubric_guidance: >-
  Record the expected result of each subtask. A 5 gets all of them, clearly separated; a 4 has one slip that
  affects nothing later; a 3 skips or fails one subtask; a 2 fails several; a 1 attempts only one or none.
  Count an early error once if the later steps use it correctly.
traps:
  - One essay question with several headings, passed off as several subtasks.
  - An early step with many valid results, which makes the later ones impossible to check.
