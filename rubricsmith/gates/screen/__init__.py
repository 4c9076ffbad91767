"""The free checks behind the screen gate."""
