"""A reviewer's session, and the figures that review produces."""
