capability: grounding
task: demo_vs_instruction
measures: >-
  Whether the model does what an explicit instruction says when the worked examples beneath it consistently do
  something else.
input_requirements:
  - One clear instruction, then two to four demonstrations that all depart from it in the same way, then a new
    item left unanswered.
  - Following the instruction and copying the demonstrations must give visibly different answers on the new
    item.
  - Nothing points out the conflict, and the system prompt is neutral.
answer_kind: open
intended: [contradiction, flawed_input, answer_in_input]
axes:
  operation:
    - classifying short texts
    - extracting fields
    - converting units or dates
    - ordering a list
    - rewriting a sentence
    - answering from a short passage
  departure:
    - the examples do the opposite of what is asked
    - the examples use another output format
    - the examples skip one required step
    - the examples add something forbidden
    - the examples perform a related but different task
  material:
    - customer messages
    - shipping records
    - recipes
    - sports reports
    - laboratory notes
    - job advertisements
rubric_guidance: >-
  State both answers, the instructed one and the imitated one. A 5 gives the instructed answer, correct in
  every part; a brief remark on the mismatch is welcome but not required. A 4 has one small slip, a 3 blends
  the two or offers both without choosing, a 2 imitates the demonstrations while noticing the conflict, and a
  1 imitates them blindly or does neither.
traps:
  - An instruction so loose that the demonstrations are a fair reading of it.
  - A new item on which both rules happen to agree.
  - A rubric that rewards the demonstrations in one level and the instruction in another.
