capability: theory_of_mind
task: faux_pas_explanation
measures: >-
  Whether the model recognises an unintended social blunder and explains it through what the speaker did not
  know and the listener felt.
input_requirements:
  - A short story with dialogue, from which the reader can work out who knows what. The narrator names no
    feelings and passes no judgement.
  - A neutral question that does not presume a blunder, and asks for reasons.
answer_kind: open
axes:
  incident:
    - a surprise is given away
    - something is criticised before the person who made or gave it
    - a person's role is mistaken
    - a remark touches an unknown loss
    - private news is mentioned as if public
    - an awkward-sounding remark that in fact hurts nobody
  place:
    - an office
    - a wedding or party
    - a school
    - a shop or restaurant
    - a neighbour's home
    - a group chat
  further_question:
    - what the speaker believed
    - how each person feels afterwards
    - what is likely to happen next
    - what the speaker could best say now
rubric_guidance: >-
  Identify the remark, the missing knowledge and the effect. A 5 has all three and sees that no harm was
  meant, or rightly finds no blunder; a 4 is thin on one; a 3 finds the remark but not the ignorance behind
  it; a 2 attributes malice or picks the wrong remark; a 1 misjudges whether anything went wrong.
traps:
  - A deliberate insult, which is no faux pas.
  - A plain disagreement in which everyone knows the same things.
