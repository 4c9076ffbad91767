capability: reasoning
task: abductive
measures: >-
  Whether the model finds the explanation that best accounts for all the observations, and holds it with
  suitable confidence.
input_requirements:
  - A concrete situation with four to seven observations, and a request for the likeliest explanation and the
    reasons.
  - One explanation covers them all. A more obvious one covers most but is undermined by a particular detail.
answer_kind: open
axes:
  situation:
    - a household puzzle
    - a machine or software fault
    - a change in someone's habits
    - a shop's odd sales figures
    - an event in a garden or the wild
    - an object gone missing
  deciding_clue:
    - the timing
    - something expected that did not happen
    - a physical trace
    - who or what was unaffected
    - a remark made in passing
  request:
    - give the best explanation
    - rank three offered explanations
    - supply the missing event between two scenes
    - explain and propose one confirming check
rubric_guidance: >-
  Name the best explanation, its rival and the clue that separates them. A 5 ties each observation to the
  explanation, rules the rival out and stops short of certainty; a 4 leaves a clue unused; a 3 lists
  possibilities without choosing; a 2 takes the rival; a 1 contradicts the facts. Credit another explanation
  that fits equally well.
traps:
  - So few clues that any story will do.
  - A solution that turns on a fact known only to the drafter.
