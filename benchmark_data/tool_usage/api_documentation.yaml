capability: tool_usage
task: api_documentation
measures: >-
  Whether the model reads unfamiliar API documentation closely enough to write calls that are valid and do
  what the user wants.
input_requirements:
  - Documentation for three to six invented operations, giving parameters, types, required fields and return
    values.
  - A user's goal that supplies the needed values in everyday words.
answer_kind: open
shape: [tools]
scoring: verifiers
intended: [placeholders, mixed_languages]
axes:
  service:
    - travel booking
    - calendars
    - payments and invoices
    - home automation
    - parcel shipping
    - file storage
  calls:
    - one call with many arguments
    - one call, chosen from operations that look alike
    - the same operation for several items
    - two different operations at once
  fine_print:
    - a unit or date format to convert to
    - a default that must be overridden
    - a deprecated operation
    - two parameters that exclude each other
    - a limit that forces several calls
    - an identifier to look up first
rubric_guidance: >-
  List the calls and their critical arguments. A 5 would be accepted as written and achieves the goal; a 4
  adds a harmless extra; a 3 picks the right operations but misses the fine print; a 2 invents parameters or
  breaks the syntax; a 1 makes no calls or fabricates their results.
traps:
  - A well-known real API, which can be used from memory.
  - A reference that uses something the documentation never defines.
