capability: theory_of_mind
description: >-
  Understanding other minds. The model tracks what each person knows, believes, wants and feels, keeps that
  apart from what is true and from what the reader knows, and uses it to predict, explain or address them.
