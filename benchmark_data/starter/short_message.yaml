capability: starter
task: short_message
measures: Write a short message.
input_requirements:
  - Who the message is for, something to tell them, something to ask of them, and a language to thank them in.
answer_kind: open
system_prompt: You write polite text messages of two short sentences. Reply with the message only.
axes:
  # A small drafter uses every value that it is given, so any combination has to make sense.
  reader: [grandmother, running club, football team, new colleague, younger cousin, book club, old flatmate]
  event: [summer picnic, charity bike ride, trip to the beach, street festival, walk in the forest, farewell barbecue]
  day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  ask_them_to_bring: [a bottle of water, a warm jacket, some sandwiches, their camera, a large umbrella]
  thanks_in: [French, Spanish, German, Italian]
# A small drafter cannot act on a critique, so a fresh brief does better than a revision.
gates:
  max_revisions: 0
rubric_guidance: Name the three details. Each one that is missing or wrong costs a point, and a 5 is ready to send.
traps:
  - Details too vague to check, such as "be nice".
# Model-written. Small drafters copy their form closely, so both have the same one.
examples:
  - system_prompt: You write polite text messages of two short sentences. Reply with the message only.
    input: >-
      Write a message in English to my neighbour. Say that the garden party is on Tuesday, ask them to bring
      a folding chair, and end with the Portuguese word for thanks.
    metadata: {reader: neighbour, event: garden party, ask_them_to_bring: a folding chair, thanks_in: Portuguese}
    reference_answer: Hello! The garden party is on Tuesday. Could you please bring a folding chair? Obrigado!
    score_rubric:
      criteria: Does the message give the day, ask for a folding chair and give thanks in Portuguese?
      score1_description: It does none of the three.
      score2_description: It does one of the three.
      score3_description: It does two of the three.
      score4_description: It does all three, but needs editing.
      score5_description: It is ready to send, and has Tuesday, a folding chair and the word obrigado.
    checklist:
      - question: Does the response say that the garden party is on Tuesday?
      - question: Does the response ask for a folding chair?
      - question: Does the response say "Obrigado"?
  - system_prompt: You write polite text messages of two short sentences. Reply with the message only.
    input: >-
      Write a message in English to my choir. Say that the rehearsal is on Saturday, ask them to bring
      a pencil, and end with the Japanese word for thanks.
    metadata: {reader: choir, event: rehearsal, ask_them_to_bring: a pencil, thanks_in: Japanese}
    reference_answer: Hi everyone! The rehearsal is on Saturday. Please bring a pencil. Arigato!
    score_rubric:
      criteria: Does the message give the day, ask for a pencil and give thanks in Japanese?
      score1_description: It does none of the three.
      score2_description: It does one of the three.
      score3_description: It does two of the three.
      score4_description: It does all three, but needs editing.
      score5_description: It is ready to send, and has Saturday, a pencil and the word arigato.
    checklist:
      - question: Does the response say that the rehearsal is on Saturday?
      - question: Does the response ask for a pencil?
      - question: Does the response say "Arigato"?
