capability: theory_of_mind
task: time_traveler_dilemma
measures: >-
  Whether the model reasons about how historical people would think and act in an altered situation, from
  their own knowledge and values.
input_requirements:
  - Accurate background on one to three long-dead figures at a particular moment, including what they wanted
    and feared.
  - One clearly described intervention by a time traveller, and who is aware of it.
  - A question about their perceptions and decisions.
answer_kind: creative
intended: [false_premise, subjective]
axes:
  figures:
    - rulers and diplomats
    - scientists
    - merchants and explorers
    - artists and writers
    - reformers
    - military commanders
  intervention:
    - a warning of what is to come
    - a device from the future
    - an invention or event prevented
    - news of how posterity judges them
    - a meeting that never took place
  question:
    - whether they would believe it, and why
    - how two people would react differently
    - how their plans would change
    - how the traveller's apparent status would alter the response
    - what they would think the traveller wanted
rubric_guidance: >-
  Name the commitments and the limits of knowledge that should govern each figure. A 5 derives distinct,
  plausible reactions from them, including doubt or misunderstanding; a 4 is thinner on one; a 3 tells an
  alternative history with little inner life; a 2 gives them modern values or hindsight; a 1 rejects the
  premise or gets the people wrong.
traps:
  - Treating one speculative outcome as the right one.
  - Letting characters miss something that, in their timeline, never existed.
