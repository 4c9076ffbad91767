"""The review TUI."""
