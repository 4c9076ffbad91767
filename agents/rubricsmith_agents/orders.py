"""What a run was asked for. It is stored when the run starts, so later approvals cannot change its prompts."""

from pydantic import ConfigDict, Field

from rubricsmith.config.settings import Drafting
from rubricsmith.domain.candidates import Passage, Source
from rubricsmith.domain.records import Record
from rubricsmith.domain.targets import Aim
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.store.runs import Run


class Edit(Record):
    field: str
    before: str
    after: str


class Background(Record):
    """What a drafter is told about one task."""

    spec: TaskSpec
    existing: tuple[str, ...] = ()
    """How some existing inputs start."""
    rejections: tuple[tuple[str, str], ...] = ()
    """How a rejected input starts, and why it was rejected."""
    edits: tuple[Edit, ...] = ()


class Quota(Record):
    capability: str
    task: str
    language: str
    wanted: int
    """How many should reach a person."""
    target: int
    """How many sound candidates to test, before the least discriminating are filtered."""
    first_brief: int = 0
    """Briefs are numbered within a task, so that a later run carries on where earlier ones stopped."""
    source: Source | None = None
    """The instance to localize."""
    aim: Aim | None = None
    succeeds: Source | None = None
    """The saturated instance to replace."""

    @property
    def task_name(self) -> str:
        return f"{self.capability}/{self.task}"


class Order(Record):
    # Format 1 stored flags that an order's type now carries.
    model_config = ConfigDict(extra="ignore")

    exhaustive: bool = False
    abilities: dict[str, float] = Field(default_factory=dict)


class Rewriting(Order):
    """An order under which a drafter may write."""

    drafting: Drafting = Drafting()
    backgrounds: dict[str, Background] = Field(default_factory=dict)
    """By `capability/task`."""


class Generation(Rewriting):
    """Drafts new candidates."""

    quotas: tuple[Quota, ...]
    max_attempts: int = 0
    passages: tuple[Passage, ...] = ()
    """What format 1 stored, for all tasks together."""
    passages_by_task: dict[str, tuple[Passage, ...]] = Field(default_factory=dict)
    outline: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The names of all passages of each document, for `coverage`."""
    like: tuple[str, ...] = ()
    """Logged conversations to model drafts on."""
    first_place: int = 0
    """Inputs that the screen registered before this place are older than the run."""


class Recheck(Order):
    """Tests existing candidates."""

    ids: tuple[str, ...]


class Audit(Recheck):
    """Tests the text that is in the benchmark, not an edit that waits for review."""


class Completion(Recheck, Rewriting):
    """Drafts what imported rows lack, and tests them."""


class RequestedRevision(Recheck, Rewriting):
    note: str
    note_on: tuple[int, int]
    """The revision and the last decision that the reviewer saw."""
    reviewer: str


AnyOrder = Generation | Recheck

_ORDERS: dict[str, type[AnyOrder]] = {
    "generate": Generation,
    "localize": Generation,
    "refresh": Generation,
    "import": Completion,
    "recheck": Recheck,
    "audit": Audit,
    "revise": RequestedRevision,
}


def order_of(run: Run) -> AnyOrder:
    return _ORDERS[run.command].model_validate(run.settings)
