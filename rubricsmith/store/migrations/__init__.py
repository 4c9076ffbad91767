"""Alembic migrations. A file in versions/ is named NNNN_what.py, and its revision is that number."""
