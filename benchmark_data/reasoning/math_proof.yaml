capability: reasoning
task: math_proof
measures: >-
  Whether the model writes a complete, rigorous proof in which each step is justified.
input_requirements:
  - A true statement with all hypotheses and the range of every variable, provable in about a page.
  - Which results may be assumed, and the method if one is required.
answer_kind: open
axes:
  area:
    - divisibility and primes
    - inequalities
    - geometry
    - sets and functions
    - graphs and counting
    - sequences and limits
  claim:
    - something holds in every case
    - no such object exists
    - two conditions are equivalent
    - an object exists and is unique
    - a bound holds and is attained
  delicate_point:
    - a boundary or degenerate case
    - a division into cases
    - an auxiliary lemma
    - a tempting step that would be circular
    - a hypothesis whose use is easily hidden
rubric_guidance: >-
  List the obligations that any proof must discharge. A 5 discharges all of them, by any permitted method; a 4
  leaves a routine detail unsaid; a 3 has the main idea with a real gap; a 2 checks examples or assumes the
  conclusion; a 1 has no relevant argument.
traps:
  - A statement that is false for some small or boundary value. Test these first.
  - A famous theorem whose proof can be recited.
