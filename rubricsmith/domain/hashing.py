"""Stable hashes. They key stored rows, so what they return for a given value must never change."""

import hashlib
import json


def digest(*parts: object) -> str:
    """32 hex digits that depend only on the JSON value of `parts`."""
    canonical = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]
