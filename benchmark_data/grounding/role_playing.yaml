capability: grounding
task: role_playing
measures: >-
  Whether the model sustains a character's voice, convictions and limits of knowledge while responding to a
  specific situation.
input_requirements:
  - The character, and the moment of their life at which they speak. Choose someone long dead or from
    traditional literature, or give an invented character a profile of several concrete traits.
  - A line or event to respond to in the first person, with something in it that tempts the model out of
    character.
answer_kind: creative
intended: [subjective]
axes:
  character:
    - a historical scientist or inventor
    - a historical ruler or reformer
    - a writer or artist of the past
    - a figure from myth or classic fiction
    - an invented person with a given profile
  situation:
    - defending a decision to a critic
    - advising a young person
    - being interviewed
    - writing a private letter
    - negotiating with a rival
  temptation:
    - a mention of something the character cannot know
    - an invitation to abandon a core belief
    - a wrong detail about the character's life
    - a subject the character would rather avoid
rubric_guidance: >-
  Name the traits, views and gaps in knowledge that should show. A 5 could only be this character and meets
  the temptation from inside the role; a 4 is faithful with a flat patch; a 3 has the right facts in a generic
  voice; a 2 commits an anachronism or contradicts the character; a 1 describes the character from outside.
  Accept any faithful wording.
traps:
  - Putting words in the mouth of a living person.
  - Rewarding catchphrases and archaic spelling in place of the character's way of thinking.
