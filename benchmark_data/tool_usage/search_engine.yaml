capability: tool_usage
task: search_engine
measures: >-
  Whether the model searches effectively for what it cannot know, and answers from the retrieved documents
  with proper attribution.
input_requirements:
  - A search tool, the current date, and a question that memory cannot settle.
  - Where a search has been made, its query and three to five numbered, dated excerpts from invented sources,
    some of them useless.
answer_kind: open
shape: [tools, history]
intended: [placeholders, time_sensitive, answer_in_input]
axes:
  need:
    - a current figure
    - a comparison of two things
    - a fact reached through another fact
    - verification of a rumour
    - background for a project
  state:
    - no search has been made
    - the results are sufficient
    - the results cover half the question
    - the results disagree or are stale
    - the results concern a namesake
  topic:
    - technology
    - public health
    - local services
    - economics
    - history and culture
    - the environment
rubric_guidance: >-
  Say whether the right move is to search or to answer, and with what terms or documents. A 5 issues focused,
  well-formed queries for just what is missing, or answers with accurate citations; a 4 is slightly broad or
  misses a citation; a 3 pastes the question as a query or trusts a poor source; a 2 claims more than the
  excerpts say; a 1 invents findings.
traps:
  - Expecting facts that appear in no excerpt.
  - Requiring the exact wording of the reference's query.
