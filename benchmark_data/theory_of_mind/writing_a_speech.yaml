capability: theory_of_mind
task: writing_a_speech
measures: >-
  Whether the model shapes a speech around what a particular audience knows, feels and is ready to hear.
input_requirements:
  - The speaker, the occasion, the purpose and a length of at most about five minutes. The system prompt may
    give the speaker's identity.
  - A portrait of the audience and the facts or anecdotes to draw on, including one that needs delicate
    handling.
answer_kind: creative
intended: [subjective]
axes:
  purpose:
    - to explain something technical
    - to win support for a proposal
    - to honour a person
    - to announce bad news
    - to apologise
    - to rally after a defeat
  audience:
    - sceptical from past experience
    - divided into two camps
    - anxious about their own future
    - experts mixed with newcomers
    - tired and expecting platitudes
  venue:
    - a community hall
    - a staff meeting
    - a school assembly
    - a family gathering
    - a conference
rubric_guidance: >-
  Name the listeners' likely objections or sensitivities. A 5 anticipates them, chooses its facts and tone
  accordingly and sounds right aloud; a 4 neglects one part of the audience; a 3 is polished but could be
  given anywhere; a 2 would alienate the room or invents facts; a 1 is an outline or an essay.
traps:
  - Describing the topic in detail and the audience hardly at all.
  - Grading eloquence instead of fit to the listeners.
