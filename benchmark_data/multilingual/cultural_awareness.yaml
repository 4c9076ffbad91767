capability: multilingual
task: cultural_awareness
measures: >-
  Whether the model knows a custom or social norm as insiders do, including what it means and how it varies.
input_requirements:
  - A question composed in the requested language, in a local person's phrasing, about one specific practice
    of a named place or community that speaks it.
  - A good answer needs at least two facts that a tourist guide would leave out, and that are well enough
    attested to check.
answer_kind: open
axes:
  sphere:
    - festivals
    - food and hospitality
    - weddings and funerals
    - forms of address
    - work and school
    - gifts and money
    - regional identity
  need:
    - the meaning behind a practice
    - how to behave on a coming occasion
    - why someone took offence
    - how a practice differs between generations
    - how two similar customs differ
  asker:
    - a young person asking about their elders
    - someone marrying into a family
    - a newcomer from another region
    - a returning emigrant
    - a host expecting guests
rubric_guidance: >-
  Name the local facts and terms that matter. A 5 gives them accurately, with their significance and
  variation, in natural language; a 4 lacks one nuance; a 3 is correct but could describe many cultures; a 2
  imports a neighbouring culture's practice or a stereotype; a 1 invents a custom or replies in the wrong
  language.
traps:
  - Treating all speakers of a language as one culture.
  - Inventing a tradition to make the question hard.
