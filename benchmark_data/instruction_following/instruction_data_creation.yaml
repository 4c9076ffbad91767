capability: instruction_following
task: instruction_data_creation
measures: >-
  Whether the model can write training examples for another model that follow a schema, are correct, and add
  something that the seed examples lack.
input_requirements:
  - The exact record format, with one to three seed records in full.
  - How many records to produce (at most five), and how they must differ from the seeds and from each other.
answer_kind: creative
intended: [placeholders, flawed_input]
axes:
  job:
    - write new instruction and response pairs
    - make a seed instruction harder and answer it
    - write the instruction that fits a given response
    - critique a weak response and replace it
    - write a preferred and a rejected response
  skill_taught:
    - arithmetic reasoning
    - short programs
    - summarising
    - classification
    - everyday advice
    - factual questions
  record_format:
    - JSON Lines
    - labelled plain-text fields
    - a Markdown table
    - chat turns with roles
rubric_guidance: >-
  Check format, correctness and novelty separately, and say what novelty means here. A 5 yields records that
  could enter a data set untouched; a 4 has a cosmetic flaw; a 3 is valid but only swaps the seeds' nouns or
  numbers; a 2 holds a wrong output or broken schema; a 1 answers the seeds instead of creating data.
traps:
  - Tying the rubric to the topics that the reference happened to choose.
  - Seed records with unintended errors or inconsistent fields.
