"""Runs of the workflow: what each works on, what it will cost, and what it came to."""
