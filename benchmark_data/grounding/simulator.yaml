capability: grounding
task: simulator
measures: >-
  Whether the model behaves as the system, tool or specialist service that it is told to stand in for,
  returning what that thing would return from its given state and nothing else.
input_requirements:
  - The whole setup is in the system prompt, which names what is simulated, gives its whole starting state
    (files and their contents, table rows, inventory or rule book) and fixes the form of its output.
  - The input is only what an operator would type, usually three to eight commands or requests whose effects
    build on each other.
  - The output follows from the state and the rules. Real commands and keywords stay untranslated.
answer_kind: open
intended: [answer_in_input, placeholders, mixed_languages]
axes:
  system:
    - a Unix shell
    - an SQL database
    - a programming language's interactive prompt
    - a text adventure engine
    - a vending or ticket machine
    - a spreadsheet
    - an advisory service that works from a stated rule book
  twist:
    - an earlier command changes what a later one returns
    - one command must fail with the proper error
    - one query matches nothing
    - a limit is reached midway
    - an action is undone
  setting:
    - a home
    - a small shop
    - a school
    - a railway station
    - a sports club
rubric_guidance: >-
  A judge may not see the system prompt, so give the expected output in the rubric. A 5 matches it in content
  and order, with no commentary; a 4 differs only in layout or adds a stray remark; a 3 gets one step wrong; a
  2 loses track of the state; a 1 explains the commands or declines to simulate. Allow error wording that
  differs between real versions.
traps:
  - Output that depends on the clock, randomness or state that was never given.
  - A single command that echoes its own argument.
  - A professional persona with no rules or output format, which is ordinary advice and simulates nothing.
gates:
  system_prompt_variants: 6
