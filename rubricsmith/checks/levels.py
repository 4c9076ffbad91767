"""Rubric levels that cannot tell answers apart."""

import re
from collections.abc import Iterator

from rubricsmith.checks.report import Subject, excerpt
from rubricsmith.findings import Finding
from rubricsmith.instances import Rubric

_LABEL = re.compile(r"^\W*(?:(?:score|level)(?: of)? *[1-5]\W+|[1-5] *[:)]\W*|[1-5] *[.-] )", re.IGNORECASE)
_STOCK_WORDS = frozenset(
    """a above acceptable accurate adequate all almost an and answer are at average bad below but clear complete
    completely correct entirely errors excellent exceptional expectations exceeds fails fair few flawless fully good
    great has helpful high in inaccurate inadequate incomplete incorrect irrelevant is issues it low major many
    mediocre meet meets minor mistakes moderate moderately mostly no not of ok okay outstanding output overall
    partial partially partly perfect poor quality relevant response satisfactory slightly some somewhat strong
    terrible the to unacceptable unclear unhelpful unsatisfactory very weak with wrong""".split()  # noqa: SIM905
)
_GENERIC_LEVELS = 3


def plain_levels(rubric: Rubric) -> list[str]:
    """The five levels without their case, spacing, closing stop, or a label such as `Score 3:`."""
    return [" ".join(_LABEL.sub("", level).casefold().split()).rstrip(".。!") for level in rubric.levels]


def check_levels(subject: Subject) -> Iterator[Finding]:
    rubric = subject.content.score_rubric
    levels = plain_levels(rubric)
    for index, level in enumerate(levels):
        if (first := levels.index(level)) < index:
            yield Finding(
                check="identical_levels",
                severity="error",
                field=f"score_rubric.score{index + 1}_description",
                message=f"Levels {first + 1} and {index + 1} say the same, so a judge cannot choose between them.",
                quote=excerpt(rubric.levels[index]),
            )
    generic = [
        written
        for written, level in zip(rubric.levels, levels, strict=True)
        if _STOCK_WORDS.issuperset(re.findall(r"\w+", level))
    ]
    if len(generic) >= _GENERIC_LEVELS and "shared_rubric" not in subject.task.intended:
        yield Finding(
            check="generic_levels",
            severity="warning",
            field="score_rubric",
            message=f"{len(generic)} levels use only stock words of praise or blame, and would fit any instance.",
            quote=excerpt(" / ".join(generic)),
        )
