"""What a run was asked for. It is stored when the run starts, so later approvals cannot change its prompts."""

from pydantic import ConfigDict, Field

from rubricsmith.config.settings import Drafting
from rubricsmith.domain.candidates import Passage, Source
from rubricsmith.domain.instances import Mode
from rubricsmith.domain.languages import same_language
from rubricsmith.domain.records import Record
from rubricsmith.domain.targets import Aim
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.store.runs import Run


class Edit(Record):
    field: str
    before: str
    after: str
    language: str = ""


class Background(Record):
    """What a drafter is told about one task."""

    spec: TaskSpec
    existing: tuple[str, ...] = ()
    """How some existing inputs start."""
    rejections: tuple[tuple[str, ...], ...] = ()
    """How a rejected input starts, why it was rejected, and its language, which format 1 left out."""
    notes: tuple[tuple[str, ...], ...] = ()
    """The same for the changes that reviewers asked for."""
    edits: tuple[Edit, ...] = ()

    def in_language(self, tag: str) -> "Background":
        """What was said of drafts in one language is not told to the drafters of another."""

        def pairs(remarks: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], ...]:
            return tuple(each[:2] for each in remarks if all(same_language(tag, its) for its in each[2:]))

        edits = tuple(edit for edit in self.edits if same_language(tag, edit.language or tag))
        return self.model_copy(
            update={"rejections": pairs(self.rejections), "notes": pairs(self.notes), "edits": edits}
        )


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
    batch: bool = False
    """Whether calls go through the vendors' batch APIs."""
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
    saturated: tuple[str, ...] | None = None
    """For `refresh`, all the instances that the model has saturated."""

    def aim_for(self, task_name: str) -> Aim | None:
        return next((quota.aim for quota in self.quotas if quota.task_name == task_name), None)

    @property
    def targets(self) -> set[str]:
        """The labels of the models that any of its candidates are to be hard for."""
        return {label for quota in self.quotas if quota.aim for label in quota.aim.targets.values()}


class Localization(Generation):
    """Each quota is one instance in one language."""

    mode: Mode = "adapt"
    retry: bool = False
    """Whether to try again where earlier runs gave up."""
    existing: tuple[str, ...] = ()
    """The candidates of earlier runs that it finishes or brings up to date."""
    given_up: int = 0
    """How many versions it passes over, since they were left out, filtered or retired before."""


class Recheck(Order):
    """Tests existing candidates."""

    ids: tuple[str, ...]


class Audit(Recheck):
    """Tests the text that is in the benchmark, not an edit that waits for review."""


class Completion(Recheck, Rewriting):
    """Drafts what imported rows lack, and tests them."""


class Enforcement(Recheck, Rewriting):
    """Checks waiting candidates against the guidelines, and revises those that break one."""


class RequestedRevision(Recheck, Rewriting):
    note: str
    note_on: tuple[int, int]
    """The revision and the last decision that the reviewer saw."""
    reviewer: str


AnyOrder = Generation | Recheck

_ORDERS: dict[str, type[AnyOrder]] = {
    "generate": Generation,
    "localize": Localization,
    "refresh": Generation,
    "import": Completion,
    "recheck": Recheck,
    "enforce": Enforcement,
    "audit": Audit,
    "revise": RequestedRevision,
}


def order_of(run: Run) -> AnyOrder:
    return _ORDERS[run.command].model_validate(run.settings)
