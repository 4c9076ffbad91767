"""The one engine behind every run: its leases, its stopping rules and its progress."""
