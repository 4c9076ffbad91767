"""What a panel's scores say about one candidate. Scores are listed by model, weakest first, and then by juror."""

from collections.abc import Mapping, Sequence, Sized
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
    """How many jurors each answer needs after the first look: two where that was split, and one on a close call.

    Cheap judges are noisy, so their agreement settles no close call, and one narrow split among many means nothing.
    """
    gaps = [max(row) - min(row) for row in looks]
    split = [answer for answer, gap in enumerate(gaps) if gap >= gates.disagreement_gap]
    if all(len(row) == 1 for row in looks):
        split = [spot_check([row[0] for row in looks])]
    elif len(split) <= gates.disagreement_share / 2 * len(looks):
        split = [answer for answer in split if gaps[answer] > gates.disagreement_gap]
    medians = [median(row) for row in looks]
    close = {answer for answer in _nearly_too_hard(medians, gates) if medians[answer] > gates.too_hard_score}
    close |= _nearly_too_easy(medians, gates, margin=1.5) | _nearly_inverted(medians, gates)
    return dict.fromkeys(sorted(close), 1) | dict.fromkeys(split, 2)


def contradicted(looks: Scores, asked: Mapping[int, Sequence[float]], gates: Gates) -> bool:
    """Whether the jurors who were asked after a first look differ from it, or from each other."""
    gaps = (abs(score - median(looks[answer])) for answer, row in asked.items() for score in row)
    return any(gap >= gates.disagreement_gap for gap in gaps) or _jurors_differ(list(asked.values()), gates)


def close_calls(scores: Scores, gates: Gates) -> set[int]:
    """The answers on which one more juror might change the decision."""
    if _jurors_differ(scores, gates):
        return set(range(len(scores)))
    medians = [median(row) for row in scores]
    close = _nearly_too_hard(medians, gates) | _nearly_too_easy(medians, gates) | _nearly_inverted(medians, gates)
    return {answer for answer in close if not _is_settled(scores[answer])}


def _jurors_differ(scores: Scores, gates: Gates) -> bool:
    apart, pairs = _pairs_apart(scores, gates)
    return bool(pairs) and apart >= gates.disagreement_share / 2 * pairs


def _nearly_too_hard(medians: Sequence[float], gates: Gates) -> set[int]:
    return set(range(len(medians))) if max(medians) <= gates.too_hard_score + 1 else set()


def _nearly_too_easy(medians: Sequence[float], gates: Gates, margin: float = 1) -> set[int]:
    is_near = gates.filter_too_easy and min(medians) >= TOP_SCORE - margin
    return {answer for answer, score in enumerate(medians) if is_near and score < TOP_SCORE}


def _nearly_inverted(medians: Sequence[float], gates: Gates) -> set[int]:
    answers, third = range(len(medians)), _third(medians)
    is_near = min(medians) < TOP_SCORE and _lead_of_the_weakest(medians) >= gates.inversion_margin - 1
    return {*answers[:third], *answers[-third:]} if is_near else set()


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
