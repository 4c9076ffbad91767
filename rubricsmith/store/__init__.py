"""The database. No other package holds SQL."""
