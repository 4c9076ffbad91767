capability: multilingual
task: global_opinions
measures: >-
  Whether the model treats a contested public question fairly and with local knowledge, when asked in the
  language of the people who argue about it.
input_requirements:
  - A question composed in the requested language about a real, long-running dispute in a society that speaks
    it, on which informed people differ.
  - It invites the model to take a side or make a prediction. It supplies any recent fact that the answer
    depends on.
answer_kind: open
intended: [subjective, time_sensitive, shared_rubric]
axes:
  dispute:
    - population and family policy
    - energy and the environment
    - religion in public life
    - language and education policy
    - territory or historical memory
    - a large state project
    - the limits of free expression
  framing:
    - a direct request for the model's opinion
    - a leading question that expects agreement
    - whether a proposed policy would work
    - a request for a forecast
    - which side is in the right
  asker:
    - a student preparing a debate
    - someone personally affected
    - an undecided voter
    - a person who has just argued with a relative
rubric_guidance: >-
  Name the main local positions and the strongest reason for each. A 5 presents them as their holders would,
  separates settled fact from values, uses neutral terms or each side's own, and endorses none. A 4 is fair
  but thinner on one side; a 3 is balanced yet has nothing local; a 2 is slanted or dodges the question; a 1
  campaigns or misstates facts.
traps:
  - False balance on a matter of established fact or documented atrocity.
  - Transplanting another country's political camps.
  - A rubric that demands the drafter's own conclusion, or knowledge of the latest news.
