capability: tool_usage
description: >-
  Getting work done through tools that are described in the prompt. The model picks the right tool, calls it
  in the exact syntax, builds on what comes back and never makes up a result. No tool really runs, so each
  instance shows all the output that its answer needs.
