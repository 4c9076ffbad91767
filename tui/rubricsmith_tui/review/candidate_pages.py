"""One candidate as its reviewer may see it, arranged in pages."""

from dataclasses import dataclass
from functools import cached_property, partial

from rubricsmith.domain import Finding
from rubricsmith.review import Dossier, Scorecard
from rubricsmith_tui.review import captions
from rubricsmith_tui.review.widgets.panes import Arrangement
from rubricsmith_tui.views.evidence import Pages, evidence_pages
from rubricsmith_tui.views.instance import exchange_view, instance_view, rubric_view
from rubricsmith_tui.views.original import compared_exchange, compared_rubric, compared_view

BLIND_PAGE = "Score"


@dataclass(frozen=True)
class CandidatePages:
    dossier: Dossier
    scorecard: Scorecard
    blind: bool

    @property
    def scoring_blind(self) -> bool:
        return self.blind and bool(self.scorecard.remaining)

    @property
    def faults(self) -> list[Finding]:
        return [] if self.scoring_blind else self.dossier.assessment.faults

    @cached_property
    def evidence(self) -> Pages:
        return {} if self.scoring_blind else evidence_pages(self.dossier, self.scorecard.given)

    @cached_property
    def arrangements(self) -> tuple[Arrangement, Arrangement] | None:
        """For a usual screen, and for a large one, where the rubric has a pane of its own and so stays in sight."""
        content, faults = self.dossier.content, self.faults
        if content is None:
            given = self.dossier.candidate.origin.given
            as_given = Arrangement({"Instance": partial(instance_view, given)}, self.evidence) if given else None
            return (as_given, as_given) if as_given else None
        right = self.evidence or {BLIND_PAGE: partial(captions.blind_page, self.scorecard, content)}
        beside_rubric = self.evidence or {BLIND_PAGE: partial(captions.blind_page, self.scorecard, None)}
        if original := self.dossier.original:
            whole, exchange, rubric = (
                partial(view, content, faults, original=original)
                for view in (compared_view, compared_exchange, compared_rubric)
            )
            roomy = Arrangement({"Instance": exchange}, beside_rubric, {"Rubric": rubric})
            return Arrangement({"Instance": whole}, right), roomy
        return Arrangement({"Instance": partial(instance_view, content, faults)}, right), Arrangement(
            {"Instance": partial(exchange_view, content, faults)},
            beside_rubric,
            {"Rubric": partial(rubric_view, content, faults, titled=False)},
        )
