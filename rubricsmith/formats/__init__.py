"""Reading and writing benchmarks as other tools keep them."""
