capability: grounding
task: json_csv_xml
measures: >-
  Whether the model reads structured data precisely enough to query or convert it without dropping, altering
  or inventing a value.
input_requirements:
  - The complete data inline, in valid syntax, with 12 to 40 invented records.
  - One request with a single right result. It states the output format and how to treat missing values, ties
    and order.
  - Keys and tags may stay in English when the request is in another language.
answer_kind: exact
shape: [verifiers]
intended: [answer_in_input, placeholders, mixed_languages]
axes:
  format:
    - JSON
    - CSV
    - XML
    - JSON Lines
    - two related files in different formats
  operation:
    - find all records that meet several conditions
    - total or count by group
    - convert a selected part to another format
    - apply described edits and return the changed records
    - list the records that break a stated rule
  complication:
    - empty or missing fields
    - delimiters and quotes inside values
    - nearly identical names
    - several values in one field
    - mixed units
  data:
    - orders
    - sensor readings
    - a staff directory
    - a library catalogue
    - service configuration
rubric_guidance: >-
  Put the expected values in the rubric. A 5 has all of them, nothing extra, in syntax that parses; a 4 has
  the right values with a cosmetic format fault; a 3 misses or adds one record; a 2 has several wrong values
  or output that will not parse; a 1 invents data. White space and key order never count.
traps:
  - Eliding records with an ellipsis, or announcing more rows than are shown.
  - Writing the reference without going through every record.
  - A conversion with several legitimate mappings, such as XML attributes, and no rule for choosing.
