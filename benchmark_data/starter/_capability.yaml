capability: starter
description: A task easy enough for the small embedded models to draft, answer and judge. It shows the workflow.
