"""What a panel's scores say about one candidate. Scores are listed by model, weakest first, and then by juror."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, median

from rubricsmith.findings import Finding
from rubricsmith.gates.settings import Gates

Scores = Sequence[Sequence[float]]
TOP_SCORE = 5


def spot_check(first_scores: Sequence[float]) -> int:
    """The one answer that always gets a second juror. Judges differ most over the worst."""
    return min(range(len(first_scores)), key=first_scores.__getitem__)


def is_close_call(scores: Scores, gates: Gates) -> bool:
    """Whether the rest of the jury might change the decision, given one score each and the spot check."""
    first = [row[0] for row in scores]
    checked = scores[spot_check(first)]
    return (
        max(first) <= gates.too_hard_score + 1
        or _lead_of_the_weakest(first) > gates.inversion_margin - 1
        or (len(checked) > 1 and abs(checked[0] - checked[1]) >= gates.disagreement_gap)
        or (len(checked) > 1 and first[spot_check(first)] != checked[1] and TOP_SCORE in checked[:2])
    )


def panel_findings(names: Sequence[str], scores: Scores, gates: Gates) -> list[Finding]:
    medians = [median(row) for row in scores]
    quote = ", ".join(f"{name} {score:.2g}" for name, score in zip(names, medians, strict=True))
    findings = []
    if gates.filter_too_easy and min(medians) >= TOP_SCORE:
        message = "Every panel model got the top score."
        findings.append(Finding(check="too_easy", severity="error", message=message, quote=quote, field="input"))
    if max(medians) <= gates.too_hard_score:
        message = f"No model scored above {gates.too_hard_score:g}. It may be hard, or its reference may be wrong."
        findings.append(Finding(check="too_hard", severity="warning", message=message, quote=quote))
    if (lead := _lead_of_the_weakest(medians)) >= gates.inversion_margin:
        message = f"The strongest third of the panel scored {lead:.1f} below the weakest."
        findings.append(Finding(check="inverted", severity="warning", message=message, quote=quote))

    gaps = [abs(one - other) for row in scores for one, other in combinations(row, 2)]
    apart = sum(gap >= gates.disagreement_gap for gap in gaps)
    if gaps and apart >= gates.disagreement_share * len(gaps):
        findings.append(
            Finding(
                check="judges_disagree",
                severity="warning",
                message=f"{apart} of {len(gaps)} judge pairs differ by {gates.disagreement_gap:g} or more.",
                quote=", ".join(
                    f"{n} {'/'.join(f'{s:.2g}' for s in row)}" for n, row in zip(names, scores, strict=True)
                ),
                field="score_rubric",
            )
        )
    return findings


def _lead_of_the_weakest(scores: Sequence[float]) -> float:
    third = max(1, len(scores) // 3)
    return round(fmean(scores[:third]) - fmean(scores[-third:]), 9)
