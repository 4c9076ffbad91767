capability: instruction_following
task: lexical_constraint
measures: >-
  Whether the model meets exact, countable conditions on words and form while still writing something natural
  and useful.
input_requirements:
  - A short writing job with a real purpose and enough facts to do it.
  - Three to five conditions that can be verified by looking, and that can all hold at once.
  - Counts use a unit that is unambiguous in the language, such as characters or lines where spaces do not
    separate words.
answer_kind: creative
shape: [verifiers]
axes:
  text:
    - advertising lines
    - the next turn of a dialogue
    - a product description
    - a very short story
    - a public notice
    - a personal message
  hardest_condition:
    - required phrases in a set order
    - a ban on the most obvious words
    - an exact length
    - fixed opening and closing words
    - a word used an exact number of times
    - an acrostic
  topic:
    - food and drink
    - travel
    - work
    - nature
    - health
    - a celebration
rubric_guidance: >-
  Each countable condition gets a verifier, and the rubric judges the writing. A 5 does the whole job and reads
  naturally; a 4 sounds forced in one place; a 3 loses a needed fact or is stilted throughout; a 2 is barely
  usable; a 1 disregards the job. A response's own claim to have complied counts for nothing.
traps:
  - A reference that breaks its own limits. Count it item by item.
  - Not saying whether inflected forms count as a required or banned word.
