capability: multilingual
task: multilingual_reasoning
measures: >-
  Whether the model reasons as reliably in the requested language as in English, on problems framed in local
  terms.
input_requirements:
  - An original problem composed in that language, with local names, money and measures, needing three or more
    steps and having one answer.
  - A request for the working, in the input or in a system prompt in the same language. Any convention that
    varies between regions is stated.
answer_kind: exact
shape: [verifiers]
intended: [answer_in_input]
axes:
  problem:
    - prices and change
    - dates and ages
    - family relationships
    - rates and journeys
    - ordering people from clues
    - sharing in proportion
  setting:
    - a market
    - a festival
    - a school
    - public transport
    - a farm
    - a family business
  catch:
    - an off-by-one count
    - an irrelevant number
    - a local unit or number word to convert
    - a result that must be a whole number
    - a condition expressed only in passing
rubric_guidance: >-
  Give the answer, the key steps and the tempting wrong answer. A 5 is right, with sound steps in the language
  of the question; a 4 is right with a small gap; a 3 has the method but slips, or is right in the wrong
  language; a 2 falls for the catch; a 1 has no workable approach.
traps:
  - A famous puzzle with the names changed.
  - Options among which none, or more than one, is right.
  - Separators for decimals and thousands that can be read in two ways.
