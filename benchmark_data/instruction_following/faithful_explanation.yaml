capability: instruction_following
task: faithful_explanation
measures: >-
  Whether the model explains or restates a specific thing accurately, without distorting it, embellishing it
  or swapping in a better-known neighbour.
input_requirements:
  - A named method, concept or rule with a settled definition, or the full text that is to be restated.
  - What the explanation is for, and which aspects it must cover. There should be at least three details that
    are easy to get subtly wrong.
answer_kind: open
axes:
  request:
    - the steps of a named procedure
    - how a variant differs from the original
    - a plain restatement of a supplied passage
    - why a mechanism works
    - the conditions under which a rule applies
  field:
    - teaching methods
    - statistics
    - medicine
    - engineering
    - finance
    - linguistics
    - games and sport
  purpose:
    - to apply it tomorrow
    - to teach it to someone else
    - to revise for an exam
    - to settle a disagreement
rubric_guidance: >-
  List the essential points and the likely confusion. A 5 has every point with its qualifications intact and
  adds nothing false; a 4 drops a minor qualification; a 3 omits an essential point; a 2 mixes in the
  neighbouring idea or changes the meaning; a 1 explains something else. Fluency earns nothing by itself.
traps:
  - A broad discussion topic with nothing definite to be faithful to.
  - A method so obscure that the reference has to guess at it.
