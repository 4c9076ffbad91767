"""The free checks, which make no chat call."""
