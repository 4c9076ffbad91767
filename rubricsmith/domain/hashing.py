"""Stable hashes. They key stored rows, so what they return for a given value must never change."""

import hashlib
import json

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(*parts: object) -> str:
    """32 hex digits that depend only on the JSON value of `parts`."""
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()[:32]
