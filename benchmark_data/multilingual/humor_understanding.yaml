capability: multilingual
task: humor_understanding
measures: >-
  Whether the model gets a joke or playful expression that depends on a particular language and culture, and
  can say how it works.
input_requirements:
  - The whole joke, riddle or remark in the requested language, with a natural question about it.
  - The humour must be lost in literal translation. Use a device that native speakers would recognise at once.
answer_kind: open
intended: [ambiguous]
axes:
  device:
    - a pun on sound
    - a word with two meanings
    - an ironic set phrase
    - a twisted proverb
    - a stock comic character
    - a clash of politeness levels
  setting:
    - a family meal
    - a school playground
    - an office chat
    - a social media post
    - a shop sign or advertisement
  request:
    - explain why it is funny
    - explain what the speaker really meant
    - explain why a listener missed the point
    - suggest a reply in the same spirit and say why it fits
rubric_guidance: >-
  Explain the mechanism in the rubric, quoting the key words, so that a judge need not rediscover it. A 5
  identifies both layers and the cultural background; a 4 has the mechanism without the background; a 3 senses
  the tone but not its source; a 2 offers a wrong mechanism; a 1 takes it literally.
traps:
  - An English joke in translation, or a pun that does not really work in the language.
  - Humour that demeans a group, or a meme too brief in its life to verify.
