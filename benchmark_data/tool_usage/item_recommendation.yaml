capability: tool_usage
task: item_recommendation
measures: >-
  Whether the model turns a person's needs into a well-formed query to the right recommendation tool, and
  recommends only what the tool supports.
input_requirements:
  - Three to five invented catalogue tools, each with its scope and its filters.
  - A request with at least three needs, one of them implied by circumstances. One tool suits it best, though
    another comes close.
  - Either no results yet, so that the answer is a call, or an earlier call with its list of
    invented items.
answer_kind: open
shape: [tools, history]
intended: [placeholders]
axes:
  goods:
    - electronics
    - holidays
    - books and courses
    - kitchen appliances
    - outdoor equipment
    - gifts for children
  stage:
    - the first query
    - a new query after an empty result
    - a narrower query after too many results
    - a choice among returned items
    - a new query after the user changes a requirement
  catch:
    - a popular option fails one need
    - a budget must be worked out
    - something must be excluded
    - the item is for someone else
    - a soft wish competes with a firm need
rubric_guidance: >-
  Name the right tool and the needs that must reach its arguments, or the item that meets them. A 5 captures
  all in valid syntax, or picks that item, and says why; a 4 drops a soft wish; a 3 misses the implied need; a
  2 uses the wrong tool, breaks the syntax or violates a firm need; a 1 recommends from memory or invents
  results.
traps:
  - Demanding a named product when no results have been shown.
  - A request that none of the tools covers, graded as though one did.
  - Reusing one tool list and changing only the last sentence.
