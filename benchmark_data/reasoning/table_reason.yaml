capability: reasoning
task: table_reason
measures: >-
  Whether the model selects the right cells from a table and combines them over several steps to answer a
  question.
input_requirements:
  - One or two Markdown tables of invented data, with 8 to 20 rows in all, clear headers and units.
  - A question needing at least three operations, with a rule for ties and rounding, and a single answer.
answer_kind: exact
shape: [verifiers]
intended: [answer_in_input]
axes:
  table:
    - sales
    - a timetable
    - travel times between places
    - league results
    - experimental readings
    - a budget
  reasoning:
    - filter and then aggregate
    - compare rates of change
    - take a weighted average
    - join two tables
    - choose the best option under conditions
    - recover a missing cell
  hazard:
    - a footnote that changes some rows
    - different units across columns
    - a subtotal among the rows
    - two close contenders
    - blank cells that do not mean zero
rubric_guidance: >-
  List the relevant rows, the intermediate figures and the answer. A 5 shows them and is right; a 4 is right
  with sparse working; a 3 has the right rows and method with one slip; a 2 uses the wrong rows or misses the
  hazard; a 1 cites figures that are not in the table.
traps:
  - A question that one cell answers.
  - Asking for the best by two measures without saying how to combine them.
