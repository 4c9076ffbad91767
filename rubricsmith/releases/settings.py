"""The `[benchmark]` table: what releases say about themselves."""

from rubricsmith.instances import Text
from rubricsmith.records import Settings


class BenchmarkSettings(Settings):
    name: Text
    """The benchmark's name."""
    language: str = "en"
    """The language of instances for which none is given."""
