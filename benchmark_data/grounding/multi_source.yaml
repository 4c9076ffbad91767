capability: grounding
task: multi_source
measures: >-
  Whether the model combines several sources into one answer, attributes claims correctly, and handles their
  disagreements openly.
input_requirements:
  - Two to four labelled passages of a paragraph or more, each showing its origin and date. Invent the
    sources.
  - A question that no single passage settles.
  - Where passages conflict, the text gives grounds for weighing them, or makes plain that the matter stays
    open.
answer_kind: open
intended: [contradiction, flawed_input]
axes:
  relation:
    - each source holds one link of a chain
    - two sources give different figures
    - a later source corrects an earlier one
    - sources agree on facts but draw opposite conclusions
    - an apparent conflict comes from different definitions
  sources:
    - news reports
    - study summaries
    - eyewitness statements
    - company memos
    - reference articles
    - expert opinions
  request:
    - establish what happened
    - recommend a decision
    - check a claim
    - brief a newcomer on what is known
rubric_guidance: >-
  List what must be taken from each source and where they collide. A 5 uses all that is relevant, says who
  claims what, and resolves the conflict with a reason or explains why it cannot be resolved. A 3 summarises
  each source accurately without connecting them. A 2 silently follows one source, and a 1 misattributes or
  invents claims.
traps:
  - A question that general knowledge answers without the passages.
  - Two bland opinion pieces for which any balanced remark earns full marks.
