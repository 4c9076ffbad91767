"""What flows through the graph for one candidate, and what all candidates share."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypedDict

from rubricsmith.candidates import Assessment, Candidate, GateResult, Revision
from rubricsmith.checks.paraphrases import Paraphrases
from rubricsmith.gates.case import Case, Setup
from rubricsmith.instances import Content
from rubricsmith.models.gateway import Gateway
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import Order


class State(TypedDict, total=False):
    candidate: Candidate
    history: list[Revision]
    scenarios: list[str]
    case: Case
    last_gate: GateResult
    assessment: Assessment
    note: str
    revision_due: bool
    out_of_ideas: bool


@dataclass
class Context:
    workspace: Workspace
    gateway: Gateway
    order: Order
    run: str
    on_step: Callable[[str, str], None]
    screening: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    """Unbounded, a burst of drafts would take every thread, and calls would wait behind it to read the ledger."""
    _setups: dict[tuple[str, str], Setup] = field(default_factory=dict)

    @cached_property
    def paraphrases(self) -> Paraphrases:
        return Paraphrases(self.workspace.database, self.workspace.embedder(self.gateway))

    def setup(self, candidate: Candidate) -> Setup:
        task = candidate.capability, candidate.task
        if task not in self._setups:
            workspace, order = self.workspace, self.order
            spec = workspace.catalog.get(*task)
            self._setups[task] = Setup(
                workspace.config,
                spec,
                workspace.prompts,
                order.abilities,
                order.exhaustive,
                workspace.screen_files_digest,
            )
        return self._setups[task]

    def case(self, candidate: Candidate, content: Content, evidence: dict[str, str]) -> Case:
        return Case(self.setup(candidate), candidate.id, candidate.language, candidate.origin, content, evidence)
