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
  Enumerate the conditions. A 5 meets all of them and reads naturally; a 4 meets all but sounds forced; a 3
  breaks one; a 2 breaks two or more; a 1 disregards them or the job. A response's own claim to have complied
  counts for nothing.
traps:
  - A reference that breaks its own limits. Count it item by item.
  - Lengths too great for a judge to count reliably.
  - Not saying whether inflected forms count as a required or banned word.
