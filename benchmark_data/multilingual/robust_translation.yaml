capability: multilingual
task: robust_translation
measures: >-
  Whether the model translates meaning and tone where a word-for-word rendering would mislead, and can explain
  the difference.
input_requirements:
  - A request written in the requested language, quoting one to four sentences of it and naming the language
    to translate into, usually English.
  - At least one expression whose literal rendering fails, with enough context to fix its sense. The request
    also asks for a short explanation.
answer_kind: open
intended: [mixed_languages]
axes:
  obstacle:
    - an idiom
    - a proverb
    - slang
    - polite or humble wording
    - a word with no close equivalent
    - a word that resembles an unrelated foreign one
  source:
    - a chat between friends
    - a business message
    - a line of film dialogue
    - a headline
    - an elder's advice
  destination:
    - subtitles
    - a message to a foreign colleague
    - a published article
    - notes for a language learner
rubric_guidance: >-
  Give the intended sense and the literal rendering to be avoided. A 5 is natural, keeps the register and
  explains the gap; a 4 is slightly off in register; a 3 conveys the sense stiffly or without the explanation;
  a 2 is literal at the crucial point; a 1 changes the meaning. Accept any equivalent expression.
traps:
  - An idiom that exists word for word in the other language.
  - Penalising a response for using two languages, as it must.
