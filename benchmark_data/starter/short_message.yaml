capability: starter
task: short_message
measures: Write a short message.
input_requirements:
  - Who the message is for, and three concrete details that it must pass on.
answer_kind: open
system_prompt: You write polite text messages of two short sentences. Reply with the message only.
axes:
  # A small drafter uses every value that it is given, so any combination has to make sense.
  reader: [uncle, running club, football team, colleague, cousin, book club, sister, flatmate]
  event: [picnic, barbecue, birthday dinner, bike ride, museum trip, quiz night, film night]
  day: [Monday, Wednesday, Thursday, Friday, Sunday]
  cost: [4 euros, 9 euros, 15 euros]
  ask_them_to_bring: [a drink, a warm coat, some snacks, a torch]
# A small drafter cannot act on a critique, so a fresh brief does better than a revision.
gates:
  max_revisions: 0
rubric_guidance: Name the three details. Each one that is missing or wrong costs a point, and a 5 is ready to send.
traps:
  - Details too vague to check, such as "be nice".
# Model-written. Small drafters copy their form closely, so all three have the same one.
examples:
  - system_prompt: You write polite text messages of two short sentences. Reply with the message only.
    input: >-
      Write a message to my neighbour. Say that I am away until Tuesday, that the key is under the blue pot, and ask
      them to water the tomatoes.
    reference_answer: >-
      Hello! I am away until Tuesday, and the key is under the blue pot. Could you please water the tomatoes? Thank you!
    score_rubric:
      criteria: Does the message tell the neighbour both facts and ask about the tomatoes?
      score1_description: It gives none of the three details.
      score2_description: It gives only one of the three details.
      score3_description: It gives two of the three details.
      score4_description: It gives all three details, but is not ready to send to the neighbour.
      score5_description: >-
        It is ready to send. It says that the writer is away until Tuesday and the key is under the blue pot, and asks
        them to water the tomatoes.
    checklist:
      - question: Does the response say that the writer is away until Tuesday?
      - question: Does the response say that the key is under the blue pot?
      - question: Does the response ask for the tomatoes to be watered?
  - system_prompt: You write polite text messages of two short sentences. Reply with the message only.
    input: >-
      Write a message to the bakery. Say that I need a lemon cake, that it is for 12 people, and ask if I can collect it
      on Saturday.
    reference_answer: >-
      Good morning! I would like to order a lemon cake for 12 people. May I collect it on Saturday? Many thanks!
    score_rubric:
      criteria: Does the message tell the bakery both facts and ask about collecting the cake?
      score1_description: It gives none of the three details.
      score2_description: It gives only one of the three details.
      score3_description: It gives two of the three details.
      score4_description: It gives all three details, but is not ready to send to the bakery.
      score5_description: >-
        It is ready to send. It says that the writer needs a lemon cake and it is for 12 people, and asks to collect it
        on Saturday.
    checklist:
      - question: Does the response order a lemon cake?
      - question: Does the response say that the cake is for 12 people?
      - question: Does the response ask about collecting it on Saturday?
  - system_prompt: You write polite text messages of two short sentences. Reply with the message only.
    input: >-
      Write a message to my choir. Say that practice has moved to the town hall, that it starts at 7 pm, and ask them
      to bring a pencil.
    reference_answer: >-
      Hi everyone! Practice has moved to the town hall and starts at 7 pm. Please bring a pencil. See you there!
    score_rubric:
      criteria: Does the message tell the choir both facts and ask them to bring a pencil?
      score1_description: It gives none of the three details.
      score2_description: It gives only one of the three details.
      score3_description: It gives two of the three details.
      score4_description: It gives all three details, but is not ready to send to the choir.
      score5_description: >-
        It is ready to send. It says that practice is at the town hall and starts at 7 pm, and asks them to bring a
        pencil.
    checklist:
      - question: Does the response say that practice is at the town hall?
      - question: Does the response say that practice starts at 7 pm?
      - question: Does the response ask everyone to bring a pencil?
