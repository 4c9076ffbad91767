capability: multilingual
task: poem_writing
measures: >-
  Whether the model can compose an original poem that works by the standards of the requested language's own
  poetic tradition.
input_requirements:
  - A request composed in that language, giving a theme and a length of about 4 to 20 lines.
  - A form or device that really exists in that tradition, named as its speakers name it, and one further
    requirement that a reader can check.
answer_kind: creative
intended: [subjective]
axes:
  form:
    - a classical fixed form of the language
    - a folk or song stanza
    - a children's rhyme
    - free verse with a deliberate layout
    - a short epigrammatic form
  theme:
    - a landscape or season
    - mourning
    - travel and homesickness
    - love
    - resolve in hard times
    - an everyday object
  device:
    - personification
    - one extended comparison
    - a refrain
    - a recurring sound
    - a turn in the last line
    - an unexpected speaker
rubric_guidance: >-
  Set out the form's rules (lines, metre, rhyme) for a judge who may not know them. A 5 keeps them, makes the
  device serve the theme and has fresh, idiomatic imagery; a 4 has one weak line or formal slip; a 3 is on
  theme but loose in form or full of cliches; a 2 is prose cut into lines; a 1 is off theme, in another
  language or an existing poem. Likeness to the reference earns nothing.
traps:
  - Using a known poem, whole or in part, as the reference. Write a new one.
  - Imposing English rhyme and stress on a language whose verse counts syllables, tones or vowel length.
  - A reference that does not scan in the form it asks for.
