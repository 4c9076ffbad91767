capability: theory_of_mind
task: response_generation
measures: >-
  Whether the model writes what a person would or should say next, in the light of both parties' unspoken
  thoughts.
input_requirements:
  - The relationship, the recent events and the last thing said, with enough detail to infer a conflict that
    nobody has voiced.
  - Whose reply is wanted, and a request for the actual words followed by the reason for them.
answer_kind: creative
intended: [subjective]
axes:
  relationship:
    - old friends
    - parent and grown child
    - manager and employee
    - partners
    - teacher and pupil
    - neighbours
  unspoken:
    - a suspicion without proof
    - a wish for help and too much pride to ask
    - envy beneath congratulations
    - guilt over a broken promise
    - a request for advice that is really for reassurance
  reply_must:
    - comfort
    - decline
    - raise a delicate matter
    - apologise
    - give an honest opinion
rubric_guidance: >-
  Describe what each person knows and needs. A 5 speaks to the unspoken concern, in a believable voice, using
  only what the speaker knows, and explains why; a 4 has a thin explanation; a 3 is kind but answers only the
  literal words; a 2 misreads the feeling or uses knowledge that the speaker lacks; a 1 gives no reply or a
  damaging one.
traps:
  - A request for general advice in which no one's state of mind matters.
  - Treating the reference's wording as the only tactful one.
