capability: theory_of_mind
task: knowledge_graph
measures: >-
  Whether the model can set out, as structured relations, what people believe and what they believe others
  believe.
input_requirements:
  - A story or dialogue with two to four people, including at least one mistaken belief about another person's
    mind.
  - The tuple or edge format for first-order and second-order beliefs, with each slot explained and an
    illustration unrelated to the story.
  - Which people and topics the graph must cover, and at what moment.
answer_kind: open
intended: [placeholders, shared_rubric]
axes:
  scene:
    - shopping for someone else
    - a debate
    - a misunderstanding at work
    - planning a celebration
    - bargaining
    - a dispute between neighbours
  mental_states:
    - beliefs about facts
    - likes and dislikes
    - intentions
    - positions on an issue
    - expectations of what another will do
  source_of_error:
    - a polite lie
    - an unseen change
    - an ambiguous remark
    - a second-hand report
    - assuming that others feel the same
rubric_guidance: >-
  List the essential relations of each order. A 5 has them with the right holder and nesting, in the format,
  and adds none without support; a 4 lacks a minor one; a 3 has the first order right but the second missing
  or reversed; a 2 records facts in place of beliefs; a 1 gives no graph.
traps:
  - A format whose slots can be read in two orders.
  - Silently correcting a character's false belief in the reference.
