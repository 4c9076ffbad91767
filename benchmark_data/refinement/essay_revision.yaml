capability: refinement
task: essay_revision
measures: >-
  Whether the model revises prose to a brief, making every change that the brief implies and no others.
input_requirements:
  - An original draft of two to five paragraphs, in full.
  - A specific revision goal, and what must stay as it is. The goal has consequences in several places, not
    all of them obvious.
answer_kind: open
shape: [follow_ups]
intended: [flawed_input, answer_in_input]
axes:
  revision:
    - work in a corrected fact and all that depends on it
    - simplify for lay readers
    - cut to a stated length
    - change the register
    - repair the order of the argument
    - act on a reviewer's comments
  draft:
    - a biographical article
    - a student's essay
    - a science explainer
    - an application letter
    - an opinion column
    - a business report
  must_keep:
    - every figure and name
    - the author's position
    - one named sentence, word for word
    - quotations and citation marks
    - the number of paragraphs
rubric_guidance: >-
  List the places that must change and those that must not. A 5 makes all the changes and preserves the rest;
  a 4 has one needless or clumsy edit; a 3 makes the obvious change but misses its consequences; a 2 loses or
  invents content; a 1 returns the draft, or comments on it without revising.
traps:
  - Asking only to make the text better.
  - A reference that rewrites what it was told to keep.
