"""Frozen, versioned copies of the benchmark."""
