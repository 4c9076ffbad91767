capability: grounding
description: >-
  Staying true to what the context supplies. The system prompt, the instruction, demonstrations, documents and
  data each make claims on the answer; the model must use them faithfully and, where they conflict, know which
  one governs.
