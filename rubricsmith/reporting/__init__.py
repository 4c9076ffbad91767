"""The report on a release: what it can tell apart, how far its judges can be trusted, and what it cost."""
