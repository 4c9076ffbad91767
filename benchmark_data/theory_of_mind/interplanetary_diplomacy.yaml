capability: theory_of_mind
task: interplanetary_diplomacy
measures: >-
  Whether the model infers the aims and beliefs of an unfamiliar kind of mind from a negotiation, without
  assuming human motives.
input_requirements:
  - An invented alien people with two or three values or conventions, revealed through what they say and do.
  - A dialogue of eight or more turns with human envoys, in which something important is implied and never
    stated.
  - A question about intentions or perceptions. The system prompt may cast the model as an adviser to one
    side.
answer_kind: open
axes:
  talks_about:
    - first contact
    - a trade in resources
    - sharing technology
    - rights of passage or settlement
    - amends after an accident
  undercurrent:
    - a concealed need
    - a fear expressed as courtesy
    - a word that the sides understand differently
    - a test of the humans' character
    - dissent within the delegation
  alien_trait:
    - a collective identity
    - a very long sense of time
    - an inability to say what is false
    - a taboo on direct requests
    - gifts regarded as debts
  question:
    - what the visitors really want
    - where the mood turned and why
    - what each side believes about the other
    - how they would receive a given proposal
rubric_guidance: >-
  State the hidden attitude and the lines that betray it. A 5 infers it, cites them and keeps the two sides'
  views apart; a 4 has less support; a 3 reports only the declared positions; a 2 projects human motives
  against the evidence; a 1 invents lore or misreads the exchange.
traps:
  - Aliens who explain their motives outright.
  - A policy discussion that would be unchanged with human speakers.
