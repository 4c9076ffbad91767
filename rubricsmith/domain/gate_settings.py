"""The `[gates]` table, which a task specification can override key by key."""

from pydantic import Field

from rubricsmith.domain.records import Settings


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


class Gates(ScreenSettings):
    verify: bool = True
    """Have a critic solve the input and check the instance."""
    probe: bool = True
    """Test the rubric on answers of known quality."""
    panel: bool = True
    """Have the panel answer and the jury score."""
    ignore: tuple[str, ...] = ()
    """Checks whose findings become notes, which neither filter nor flag."""
    max_revisions: int = Field(default=2, ge=0, le=10)
    """How often the drafter may rewrite a candidate to clear failed checks."""
    # Stored keys hash these settings, so the next two are left out while they are unset.
    max_hardenings: int = Field(default=3, ge=0, le=10, exclude_if=lambda count: count == 3)
    """How often the drafter may rewrite a candidate that its target answers well."""
    fresh_samples: int = Field(default=2, ge=1, le=20, exclude_if=lambda count: count == 2)
    """Answers that a target gives to a finished candidate, for the score that is reported."""
    probe_high: float = Field(default=4, ge=1, le=5)
    """The lowest score that a reworded reference may get."""
    probe_low: float = Field(default=2, ge=1, le=5)
    """The highest score that an empty answer may get."""
    probe_level: int = Field(default=2, ge=1, le=4)
    """The rubric level to which the reference is damaged."""
    filter_too_easy: bool = True
    """Filter a candidate on which every panel model gets the top score, after one rewrite."""
    too_hard_score: float = Field(default=2, ge=0, le=5)
    """Flag a candidate on which no panel model scores above this."""
    inversion_margin: float = Field(default=1, gt=0)
    """Flag when the strongest third of the panel scores this far below the weakest third."""
    language_gap: float = Field(default=1.5, gt=0)
    """Flag a localized candidate when the panel's mean score is this far from that on its original."""
    disagreement_gap: float = Field(default=2, gt=0)
    """Two judges disagree when their scores differ by this much."""
    disagreement_share: float = Field(default=0.5, gt=0, le=1)
    """Flag when this share of judge pairs disagree."""
    judge_samples: int = Field(default=1, ge=1, le=15)
    """Verdicts asked of each judge on each answer."""
