"""Judges: how an answer gets a score, or an abstention."""
