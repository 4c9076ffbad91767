"""Logs of real conversations: a varied sample of them, without their personal data."""

import heapq
import math
import random
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rubricsmith.domain.candidates import LogReport
from rubricsmith.domain.instances import Draft
from rubricsmith.domain.phrasing import shortened
from rubricsmith.errors import UserError
from rubricsmith.importing.feedback import complaint_in, rating_of
from rubricsmith.importing.rows import Incoming
from rubricsmith.importing.stand_ins import StandIns

if TYPE_CHECKING:
    from rubricsmith.stats.topics import Vectors

Embed = Callable[[Sequence[str]], Awaitable["Vectors"]]

# Enough to find every topic with a share of 1%, and few enough to embed in a minute or two.
_POOL, _POOL_OF_WORST = 2000, 500
_LONGEST_TRANSCRIPT = 6000


def asked_in(draft: Draft) -> str:
    """What the user said, which is what a conversation is about."""
    earlier = (message.content for message in draft.history if message.role == "user")
    return "\n".join([*earlier, draft.input, *(turn.input for turn in draft.follow_ups)])


def transcript(draft: Draft) -> str:
    turns = [(message.role, message.content) for message in draft.history if message.content and message.role != "tool"]
    turns += [("user", text) for text in (draft.input, *(turn.input for turn in draft.follow_ups))]
    room = max(_LONGEST_TRANSCRIPT // len(turns), 500)
    return "\n\n".join(f"{role}: {shortened(text, room)}" for role, text in turns[-12:])


@dataclass
class Log:
    """As much of a log as is needed to sample it, so that its size costs time and no memory."""

    least: int = 0
    """How many conversations it must keep at least."""
    faults: Sequence[UserError] = ()
    total: int = 0
    pool: list[Incoming] = field(default_factory=list)
    """Drawn evenly from all."""
    _worst: list[tuple[float, float, Incoming]] = field(default_factory=list)
    _lowest: float = 1
    _highest: float = 1
    _dice: random.Random = field(default_factory=lambda: random.Random(0))

    def add(self, rows: Iterable[Incoming]) -> "Log":
        for row in rows:
            self.total += 1
            if len(self.pool) < max(_POOL, 2 * self.least):
                self.pool.append(row)
            elif (place := self._dice.randrange(self.total)) < len(self.pool):
                self.pool[place] = row
            if (rating := rating_of(row.content.metadata)) is not None:
                self._lowest, self._highest = min(self._lowest, rating), max(self._highest, rating)
                keep = heapq.heappush if len(self._worst) < max(_POOL_OF_WORST, self.least) else heapq.heappushpop
                keep(self._worst, (-rating, self._dice.random(), row))
        return self

    def went_badly(self, row: Incoming) -> bool:
        """Below the middle of the scale that this log's ratings span."""
        rating = rating_of(row.content.metadata)
        return (math.inf if rating is None else rating) < (self._lowest + self._highest) / 2

    async def sample(self, size: int, embed: Embed, *, scrub: bool = True) -> tuple[list[Incoming], LogReport]:
        """Spread over the topics, favouring bad feedback. `embed` may be a hosted model, so it too gets stand-ins."""
        worst = [row for _, _, row in sorted(self._worst, reverse=True) if self.went_badly(row)]
        different: dict[str, Incoming] = {}
        for row in (*worst, *self.pool):
            different.setdefault(transcript(row.content), row)
        rows = list(different.values())
        if len(rows) > size:
            from rubricsmith.stats.topics import varied_sample  # scikit-learn takes a second to import.

            vectors = await embed(questions(rows, scrub=scrub))
            rows = [rows[index] for index in varied_sample(vectors, [self.went_badly(row) for row in rows], size)]
        stand_ins = StandIns() if scrub else None
        bad = [self.went_badly(row) for row in rows]
        chosen = _as_questions(rows, bad, stand_ins)
        counts = dict(stand_ins.counts) if stand_ins else None
        return chosen, LogReport(
            conversations=self.total,
            chosen=len(rows),
            bad_feedback=sum(bad),
            personal_data=counts,
            skipped=len(self.faults),
            first_fault=self.faults[0].message if self.faults else None,
        )


def questions(rows: Sequence[Incoming], *, scrub: bool = True) -> list[str]:
    if not scrub:
        return [asked_in(row.content) for row in rows]
    drafts = StandIns().scrubbed([_said(row.content) | {"system_prompt": "", "tools": []} for row in rows])
    return [asked_in(Draft.model_validate(draft)) for draft in drafts]


def _said(draft: Draft) -> dict[str, Any]:
    said = draft.model_dump(mode="json", include={"system_prompt", "history", "input", "tools"})
    return said | {"follow_ups": [{"input": turn.input} for turn in draft.follow_ups]}


def _as_questions(rows: Sequence[Incoming], bad: Sequence[bool], stand_ins: StandIns | None) -> list[Incoming]:
    """The logged answer is a model's, so it is no reference. Ids and other columns may identify the user."""
    kept: list[dict[str, Any]] = [
        {
            "said": _said(row.content),
            "note": complaint_in(row.content.metadata) if is_bad else "",
            "task": [row.capability, row.task],
        }
        for row, is_bad in zip(rows, bad, strict=True)
    ]
    return [
        replace(
            row,
            content=Draft(**fields["said"], metadata={"notes": fields["note"]} if fields["note"] else {}),
            is_bare_answer=False,
            capability=fields["task"][0],
            task=fields["task"][1],
            id=None,
            instance_idx=None,
            source=None,
        )
        for row, fields in zip(rows, stand_ins.scrubbed(kept) if stand_ins else kept, strict=True)
    ]


def refusing_personal_data(rows: Iterable[Incoming]) -> Iterator[Incoming]:
    """A plain import stores rows as they are, with all their columns."""
    for row in rows:
        if row.is_logged and (kinds := personal_data_in(row)):
            raise UserError(
                f"{row.place} looks like a logged conversation with personal data ({', '.join(kinds)}).",
                hint="--as candidates --complete replaces it by stand-ins, and --keep-personal-data stores it.",
            )
        yield row


def personal_data_in(row: Incoming) -> list[str]:
    """Its kinds."""
    stand_ins = StandIns()
    stand_ins.scrubbed([row.id, row.content.model_dump(mode="json")])
    return list(stand_ins.counts)
