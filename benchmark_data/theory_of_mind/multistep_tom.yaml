capability: theory_of_mind
task: multistep_tom
measures: >-
  Whether the model follows a chain of inference through several minds, such as what one person concludes
  about another's view of a third.
input_requirements:
  - A narrative with two to four people that makes plain what each one saw, heard and missed.
  - A question at least two minds deep, asking for the steps. Its answer differs from what the reader knows to
    be true.
answer_kind: open
axes:
  setting:
    - a negotiation
    - a card or board game
    - a shared home
    - an investigation
    - an office rivalry
    - a classroom
  mechanism:
    - someone watches without being seen
    - a bluff is recognised but not exposed
    - a message is believed to have arrived
    - a habit gives someone away
    - a change is witnessed by only some
  question:
    - what one thinks another believes
    - how an observer would read another's behaviour
    - why someone acted against their apparent interest
    - who will be surprised, and by what
rubric_guidance: >-
  Lay out the chain link by link. A 5 reaches the conclusion with each link tied to what that person could
  observe; a 4 skips a link; a 3 stops one mind short; a 2 gives a character the reader's knowledge; a 1
  merely retells the story.
traps:
  - The classic moved-object test with new names.
  - Nesting so deep that it tests bookkeeping, or a chain with a link that is only a guess.
