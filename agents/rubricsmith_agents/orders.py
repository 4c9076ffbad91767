"""What a run was asked for. It is stored when the run starts, so later approvals cannot change its prompts."""

from pydantic import Field

from rubricsmith.candidates import Passage, Source
from rubricsmith.config import Drafting
from rubricsmith.records import Record
from rubricsmith.tasks import TaskSpec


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

    @property
    def task_name(self) -> str:
        return f"{self.capability}/{self.task}"


class Order(Record):
    exhaustive: bool = False
    abilities: dict[str, float] = Field(default_factory=dict)
    may_revise: bool = False
    drafting: Drafting = Drafting()
    backgrounds: dict[str, Background] = Field(default_factory=dict)
    """By `capability/task`."""

    quotas: tuple[Quota, ...] = ()
    max_attempts: int = 0
    passages: tuple[Passage, ...] = ()
    first_place: int = 0
    """Inputs that the screen registered before this place are older than the run."""

    ids: tuple[str, ...] = ()
    """The existing candidates to work on, for a run that drafts none."""
    auditing: bool = False
    """Test the text that is in the benchmark, not an edit that waits for review."""
    note: str = ""
    """A reviewer's request for a revision."""
    note_on: tuple[int, int] = (0, 0)
    """The revision and the last decision that the reviewer saw."""
    reviewer: str = ""
