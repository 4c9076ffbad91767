"""The tables that hold candidates and their history. Values from pydantic are kept as JSON text."""

from sqlalchemy import Index, Table, and_
from sqlmodel import Field, SQLModel


def table_of(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


class CandidateRow(SQLModel, table=True):
    __tablename__ = "candidates"
    __table_args__ = (
        Index("candidates_by_queue", "queued", "priority"),
        Index("candidates_by_task", "capability", "task", "language", "status"),
        Index("candidates_by_status", "status", "reason"),
        Index("candidates_by_run", "run", "status"),
    )

    seq: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    id: str = Field(unique=True)
    capability: str
    task: str
    language: str
    title: str
    gate_status: str
    ruling: str | None
    reopened: bool
    # `status` and `queued` follow from the three above, and are kept so that they can be indexed.
    status: str
    queued: bool
    reason: str | None
    priority: float
    revision: int
    approved_revision: int | None
    last_decision: int
    instance_id: str | None = Field(unique=True)
    instance_idx: int | None
    private: bool
    run: str | None
    # A hash of the settings under which the gates last decided; null if they never have.
    settings_key: str | None
    origin: str


class RevisionRow(SQLModel, table=True):
    __tablename__ = "revisions"

    candidate: str = Field(primary_key=True, foreign_key="candidates.id")
    number: int = Field(primary_key=True)
    author: str
    created_at: float
    note: str
    assessment: str
    content: str
    fixes: str | None = None


class DecisionRow(SQLModel, table=True):
    __tablename__ = "decisions"

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    candidate: str = Field(foreign_key="candidates.id", index=True)
    revision: int
    reviewer: str = Field(index=True)
    action: str
    reason: str
    overrode: str
    undoes: int | None
    # The candidate's standing before this decision, which an undo puts back.
    before: str
    created_at: float
    together: int | None = None


class EvidenceRow(SQLModel, table=True):
    __tablename__ = "evidence"

    candidate: str = Field(primary_key=True, foreign_key="candidates.id")
    key: str = Field(primary_key=True)
    data: str


class TaskIndexRow(SQLModel, table=True):
    """The highest `instance_idx` that a task has ever had, so that no id is used twice."""

    __tablename__ = "task_indices"

    capability: str = Field(primary_key=True)
    task: str = Field(primary_key=True)
    highest: int


candidates = table_of(CandidateRow)
revisions = table_of(RevisionRow)
decisions = table_of(DecisionRow)
evidence = table_of(EvidenceRow)
task_indices = table_of(TaskIndexRow)

ON_LATEST_REVISION = and_(revisions.c.candidate == candidates.c.id, revisions.c.number == candidates.c.revision)
