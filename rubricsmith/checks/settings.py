"""Thresholds of the free checks. They are keys of `[gates]`."""

from pydantic import Field

from rubricsmith.records import Settings


class ScreenSettings(Settings):
    duplicate_similarity: float = Field(default=0.45, gt=0, le=1)
    """An input at least this similar to an earlier one is a near-duplicate."""
    system_prompt_variants: int = Field(default=3, ge=1, le=6)
    """How many instances may share an input when their system prompts and references differ."""
    paraphrase_similarity: float = Field(default=0.8, gt=0, le=1)
    """An input whose embedding has at least this cosine with an earlier one's is a paraphrase."""
    contamination_share: float = Field(default=0.5, gt=0, le=1)
    """An input is contaminated when this share of it is found in a contamination file."""
    loop_repeats: int = Field(default=4, ge=2, le=1000)
    """A phrase that comes this often in a row is a model's loop; a `creative` task allows twice as many."""
