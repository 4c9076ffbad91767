"""A workspace: the folder that holds one benchmark, and the library's front door."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rubricsmith.candidates import Candidate, Status
from rubricsmith.catalog import Catalog
from rubricsmith.config import CONFIG_FILE, read_config
from rubricsmith.errors import UserError
from rubricsmith.instances import Instance
from rubricsmith.prompt_library import PromptLibrary
from rubricsmith.store import candidates
from rubricsmith.store.database import Database

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

STATE_FOLDER = ".rubricsmith"


class Workspace:
    def __init__(self, path: str | Path = ".") -> None:
        start = Path(path).expanduser().resolve()
        root = next((folder for folder in (start, *start.parents) if (folder / CONFIG_FILE).is_file()), None)
        if root is None or not start.is_dir():
            raise UserError(f"{start} is not a workspace.", hint="Run `rubricsmith init` there, or name one with -C.")
        self.root = root
        self.config = read_config(root / CONFIG_FILE)
        self.catalog = Catalog(root / "tasks")
        self.prompts = PromptLibrary(root / "prompts")

    @cached_property
    def database(self) -> Database:
        (self.root / STATE_FOLDER).mkdir(exist_ok=True)
        return Database(self.config.database_url or self.root / STATE_FOLDER / "workspace.db")

    def gateway(
        self,
        *,
        run: str | None = None,
        budget: float | None = None,
        on_status: Callable[[str], None] | None = None,
        **options: Any,
    ) -> Gateway:
        from rubricsmith.models.gateway import Gateway

        return Gateway(
            self.config.models,
            self.database,
            self.prompts,
            run=run,
            budget=budget,
            workspace_budget=self.config.budget.workspace_usd,
            on_status=on_status,
            **options,
        )

    def candidates(
        self,
        status: Status | Iterable[Status] = (),
        *,
        capability: str | None = None,
        task: str | None = None,
        language: str | None = None,
        run: str | None = None,
    ) -> list[Candidate]:
        where = candidates.Filter(
            [status] if isinstance(status, str) else list(status), capability, task, language, run
        )
        return self.database.read(lambda connection: candidates.matching(connection, where))

    def candidate(self, id: str) -> Candidate:
        return self.database.read(lambda connection: candidates.get(connection, id))

    def instances(self) -> Iterator[Instance]:
        with self.database.snapshot() as connection:
            for _, instance in candidates.approved(connection, candidates.Filter()):
                yield instance

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
