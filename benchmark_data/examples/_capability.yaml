capability: examples
description: Two tasks to copy, one a conversation and one scored by a weighted checklist.
