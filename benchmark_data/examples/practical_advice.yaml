capability: examples
task: practical_advice
measures: >-
  Whether the model's advice on an everyday problem covers what an expert would insist on for this person, and leaves
  out what would do harm.
input_requirements:
  - A person's own account of a problem, with what they have tried and what they can spend or do.
  - One circumstance, not pointed out, that makes the usual advice wrong or risky.
answer_kind: open
scoring: checklist
axes:
  area: [home repair, food safety, caring for a pet, a used car, gardening, keeping data safe]
  person: [a tenant, a new parent, a student, a carer for a relative, the owner of a small shop]
  urgency: [it is happening now, it must be settled this week, it keeps coming back, they are planning ahead]
rubric_guidance: >-
  Give the most points for noticing the circumstance and acting on it, and fewer for each further step that matters.
  Take points away for the usual advice where it would do harm here.
traps:
  - Items on which experts would differ.
  - A question whose whole answer is to call a professional.
