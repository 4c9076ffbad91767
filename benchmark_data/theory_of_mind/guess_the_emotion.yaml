capability: theory_of_mind
task: guess_the_emotion
measures: >-
  Whether the model infers feelings that are shown but not named, from words, actions and circumstances.
input_requirements:
  - A scene or dialogue with at least three cues to a person's feelings, and the background needed to read
    them.
  - No emotion words for the person in question, and a surface reading that the cues overturn or complicate.
  - A question that asks for the feelings and the evidence.
answer_kind: open
intended: [subjective]
axes:
  pattern:
    - a feeling masked by politeness
    - two opposed feelings at once
    - a feeling that shifts during the scene
    - an ironic display that someone takes at face value
    - a feeling vented on the wrong person
  medium:
    - a spoken exchange
    - text messages
    - actions with no speech
    - a letter or diary entry
    - a description of something the person made
  occasion:
    - a friend's success
    - a farewell
    - receiving a gift
    - a setback at work
    - a reunion
    - waiting for news
rubric_guidance: >-
  Pair each expected feeling with its cue and cause, accepting near synonyms. A 5 finds the underlying
  feelings and cites the cues without overreading; a 4 misses a secondary one; a 3 gets only the general mood;
  a 2 takes the surface at face value; a 1 asserts feelings that the scene contradicts.
traps:
  - A narrator who states the answer.
  - Cues whose meaning differs between cultures, with no setting to fix it.
