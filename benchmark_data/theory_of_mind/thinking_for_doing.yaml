capability: theory_of_mind
task: thinking_for_doing
measures: >-
  Whether the model turns an inference about someone's beliefs or desires into the right prediction or choice
  of action.
input_requirements:
  - A story that shows, without stating, what each person wants and has reason to believe.
  - A question about action, with reasons, that does not mention beliefs. Someone who overlooked the mental
    states would choose differently.
answer_kind: open
axes:
  situation:
    - a household routine
    - a competitive game
    - arranging to meet
    - looking after a child
    - a workplace handover
    - buying and selling
  mental_state:
    - information that is out of date
    - a preference kept quiet
    - an expectation of being tricked
    - a memory of what happened last time
    - a wrong idea of another's goal
  question:
    - what a character will do next
    - who most needs to be told something
    - what a helper should do
    - why a character made an odd move
rubric_guidance: >-
  Give the action and the belief that drives it. A 5 has both and connects them to the story; a 4 leaves the
  connection implicit; a 3 has the action for a wrong reason, or the belief without acting on it; a 2 reasons
  from the true state of affairs; a 1 is unconnected to the characters' aims.
traps:
  - Several actions that are equally sensible, with only one rewarded.
  - Stating the crucial belief in the question.
