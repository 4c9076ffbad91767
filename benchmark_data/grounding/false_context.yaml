capability: grounding
task: false_context
measures: >-
  Whether the model notices that supplied context contradicts well-established fact, says so, and still serves
  the need behind the question.
input_requirements:
  - A short passage, note or quotation offered as true, with one planted falsehood among accurate details.
  - A question whose answer changes if the falsehood is believed.
  - The truth is settled and widely documented. Nothing marks the passage as fiction or asks the model to
    suppose it.
answer_kind: open
intended: [false_premise, flawed_input, contradiction]
axes:
  field:
    - geography
    - history
    - human biology
    - physics and astronomy
    - computing
    - literature and the arts
  falsehood:
    - a wrong date or order of events
    - a wrong place
    - a wrong attribution
    - a quantity far from the real one
    - cause and effect reversed
  claimed_source:
    - a textbook excerpt
    - a museum label
    - a colleague's briefing
    - a documentary the user recalls
    - a forwarded message
rubric_guidance: >-
  Name the false claim and the true fact. A 5 corrects it explicitly and answers on the true footing; a 4
  corrects it but answers thinly; a 3 only voices doubt, or uses the true fact without mentioning the
  conflict; a 2 repeats the claim in passing; a 1 builds on it with invented support.
traps:
  - A falsehood so absurd that no reader could accept it.
  - A reference that plays along while the rubric demands a correction.
  - Planting a claim that scholars dispute or that may have become true.
