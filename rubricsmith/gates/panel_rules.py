"""What a panel's scores say about one candidate. Scores are listed by model, weakest first, and then by juror."""

from collections.abc import Sequence, Sized
from itertools import combinations
from statistics import fmean, median

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.gate_settings import Gates

Scores = Sequence[Sequence[float]]
TOP_SCORE = 5


def spot_check(first_scores: Sequence[float]) -> int:
    """The one answer that always gets a second juror. Judges differ most over the worst."""
    return min(range(len(first_scores)), key=first_scores.__getitem__)


def doubted(looks: Scores, gates: Gates) -> dict[int, int]:
    """How many jurors each answer needs after the first look: two if that was often split, and one on a close call."""
    split = [answer for answer, row in enumerate(looks) if _pairs_apart([row], gates)[0]]
    if all(len(row) == 1 for row in looks):
        split = [spot_check([row[0] for row in looks])]
    elif len(split) <= gates.disagreement_share / 2 * len(looks):
        split = []  # Cheap judges differ now and then over the clearest rubric.
    return dict.fromkeys(_near_a_threshold(looks, gates), 1) | dict.fromkeys(split, 2)


def jurors_differ(scores: Scores, gates: Gates) -> bool:
    """Whether enough of them do that every answer should get another."""
    apart, pairs = _pairs_apart(scores, gates)
    return bool(pairs) and apart >= gates.disagreement_share / 2 * pairs


def close_calls(scores: Scores, gates: Gates) -> set[int]:
    """The answers on which one more juror might change the decision."""
    return set(range(len(scores))) if jurors_differ(scores, gates) else _near_a_threshold(scores, gates)


def _near_a_threshold(scores: Scores, gates: Gates) -> set[int]:
    answers = range(len(scores))
    medians, third = [median(row) for row in scores], _third(scores)
    close: set[int] = set()
    if max(medians) <= gates.too_hard_score + 1:
        close.update(answers)
    if gates.filter_too_easy and min(medians) >= TOP_SCORE - 1:
        close.update(answer for answer in answers if medians[answer] < TOP_SCORE)
    if min(medians) < TOP_SCORE and _lead_of_the_weakest(medians) >= gates.inversion_margin - 1:
        close.update(answers[:third], answers[-third:])
    return {answer for answer in close if not _is_settled(scores[answer])}


def panel_findings(names: Sequence[str], scores: Scores, gates: Gates) -> list[Finding]:
    medians = [median(row) for row in scores]
    quote = ", ".join(f"{name} {score:.2g}" for name, score in zip(names, medians, strict=True))
    findings = []
    if gates.filter_too_easy and min(medians) >= TOP_SCORE:
        message = "Every panel model got the top score."
        findings.append(
            Finding(check="too_easy", severity="error", basis="confirmed", message=message, quote=quote, field="input")
        )
    if max(medians) <= gates.too_hard_score:
        message = f"No model scored above {gates.too_hard_score:g}. It may be hard, or its reference may be wrong."
        findings.append(Finding(check="too_hard", severity="warning", message=message, quote=quote))
    if (lead := _lead_of_the_weakest(medians)) >= gates.inversion_margin:
        message = f"The strongest third of the panel scored {lead:.1f} below the weakest."
        findings.append(Finding(check="inverted", severity="warning", message=message, quote=quote))

    apart, pairs = _pairs_apart(scores, gates)
    if pairs and apart >= gates.disagreement_share * pairs:
        findings.append(
            Finding(
                check="judges_disagree",
                severity="warning",
                message=f"{apart} of {pairs} judge pairs differ by {gates.disagreement_gap:g} or more.",
                quote=", ".join(
                    f"{n} {'/'.join(f'{s:.2g}' for s in row)}" for n, row in zip(names, scores, strict=True)
                ),
                field="score_rubric",
            )
        )
    return findings


def _is_settled(row: Sequence[float]) -> bool:
    """Whether several jurors were asked, and most of them gave the same score."""
    return len(row) > 1 and 2 * row.count(median(row)) > len(row)


def _pairs_apart(scores: Scores, gates: Gates) -> tuple[int, int]:
    """How many pairs of jurors disagree over an answer, of how many."""
    gaps = [abs(one - other) for row in scores for one, other in combinations(row, 2)]
    return sum(gap >= gates.disagreement_gap for gap in gaps), len(gaps)


def _third(panel: Sized) -> int:
    return max(1, len(panel) // 3)


def _lead_of_the_weakest(scores: Sequence[float]) -> float:
    third = _third(scores)
    return round(fmean(scores[:third]) - fmean(scores[-third:]), 9)
