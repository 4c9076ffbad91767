capability: planning
task: travel_plan
measures: >-
  Whether the model builds an itinerary that meets a traveller's requirements and is possible in time and
  space.
input_requirements:
  - A real destination, a stay of one to five days, arrival and departure times, and the means of getting
    about.
  - Essential and optional wishes, kept apart, and at least two personal limits.
  - Any price, opening time or closure on which the grading depends.
answer_kind: open
axes:
  destination:
    - a large capital
    - a small historic town
    - an island
    - a mountain region
    - two cities joined by rail
    - a rural coast
  travellers:
    - a family with small children
    - a solo traveller with a special interest
    - an elderly couple
    - a wheelchair user and a friend
    - a group with conflicting tastes
  complication:
    - a tight budget
    - a strict diet
    - no car
    - an essential sight closed on one day
    - a booking at a fixed hour
    - a season of bad weather
rubric_guidance: >-
  List the essentials and the scheduling catch. A 5 fits them all, groups nearby places, allows realistic
  transfers and honours every limit; a 4 has one rushed stretch; a 3 backtracks badly or neglects a limit; a 2
  omits an essential or includes an impossible leg; a 1 lists sights with no schedule. Optional wishes never
  outweigh essentials.
traps:
  - Relying on particular restaurants, fares or timetables that may have changed.
  - Choosing the same few world-famous cities every time.
