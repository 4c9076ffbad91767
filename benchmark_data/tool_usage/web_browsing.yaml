capability: tool_usage
task: web_browsing
measures: >-
  Whether the model chooses the right next browser action from a text view of a page and a user's objective.
input_requirements:
  - The permitted actions and their exact syntax, including one for finishing with an answer, in the system
    prompt or the input.
  - The objective, the address of an invented site, the actions so far, and the page as an accessibility tree
    of 15 to 40 elements with numeric ids.
  - A request for brief reasoning and exactly one action.
answer_kind: open
intended: [placeholders, answer_in_input, mixed_languages]
axes:
  site:
    - an online shop
    - a booking service
    - a review directory
    - a government form
    - a discussion forum
    - an admin dashboard
  moment:
    - arriving at the home page
    - facing a list of results
    - partway through a form
    - after a wrong turn
    - the answer is already on screen
  obstacle:
    - several similar links
    - a sponsored entry that nearly fits
    - a dialog in the way
    - a filter left on
    - page text that tries to redirect the agent
rubric_guidance: >-
  List every acceptable action with its element id. A 5 issues one of them in exact syntax, with reasoning
  drawn from the page; a 4 takes a valid but slower route; a 3 has the right intent and faulty syntax; a 2
  acts on the wrong element; a 1 invents elements or imagines later pages.
traps:
  - An objective that needs an element missing from the tree.
  - Accepting only one action when another advances the objective as well.
