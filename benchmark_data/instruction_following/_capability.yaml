capability: instruction_following
description: >-
  Doing what was asked, all of it and in the way it was asked. It covers explicit limits on wording, style and
  structure, requests with several parts, and requests whose wording is ambiguous or rests on a mistake.
