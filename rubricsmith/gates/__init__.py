"""The gates: pure functions from stored evidence to findings, or to the evidence still missing."""
