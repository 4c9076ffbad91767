"""The task specifications that a workspace can use: the built-in ones, and its own in `tasks/`."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path

from rubricsmith import bundled
from rubricsmith.domain.arguments import comma_separated
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.records import suggest
from rubricsmith.domain.tasks import CapabilitySpec, TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.files.yaml_files import dump_yaml, parse_yaml

CAPABILITY_FILE = "_capability.yaml"

_Specs = dict[tuple[str, str], TaskSpec]


class Catalog:
    """A specification in the workspace replaces the built-in one of the same name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def own(self) -> _Specs:
        """The workspace's own specifications, by capability and task."""
        return _read_folder(self.folder)

    def all(self) -> list[TaskSpec]:
        return [spec for _, spec in sorted((_built_in() | self.own).items())]

    def find(self, capability: str, task: str) -> TaskSpec | None:
        return self.own.get((capability, task)) or _built_in().get((capability, task))

    def get(self, capability: str, task: str) -> TaskSpec:
        """The specification, or a minimal one, so that stored instances outlive a deleted file."""
        return self.find(capability, task) or _minimal(capability, task)

    def measures(self, capability: str, task: str) -> str:
        """What the task measures, or nothing if no specification says more than its name."""
        stated = self.get(capability, task).measures
        return "" if stated == _minimal(capability, task).measures else stated

    def is_adopted(self, capability: str, task: str) -> bool:
        """Whether the workspace's own file says what the task measures. The one that `import` writes does not."""
        spec = self.own.get((capability, task))
        return bool(spec and (spec.input_requirements or spec.measures != _minimal(capability, task).measures))

    def select(self, names: Iterable[str]) -> list[TaskSpec]:
        """The tasks meant by `CAPABILITY`, `CAPABILITY/TASK` or an unambiguous `TASK`."""
        return list({spec.name: spec for name in comma_separated(list(names)) for spec in self._named(name)}.values())

    def capability(self, name: str) -> CapabilitySpec | None:
        for folder in (self.folder, bundled.TASKS):
            if (path := folder / _file_name(name) / CAPABILITY_FILE).is_file():
                return parse_yaml(path.read_bytes(), CapabilitySpec, name=str(path))
        return None

    def add(self, spec: TaskSpec | CapabilitySpec) -> Path:
        """Writes a new file under `tasks/`, and never over an existing one."""
        name = f"{_file_name(spec.task)}.yaml" if isinstance(spec, TaskSpec) else CAPABILITY_FILE
        path = self.folder / _file_name(spec.capability) / name
        if path.exists():
            raise UserError(f"{path} already exists.", hint="Edit it, or choose another name.")
        if isinstance(spec, TaskSpec):
            self.own[spec.capability, spec.task] = spec
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dump_yaml(spec.model_dump(mode="json", exclude_unset=True)), encoding="utf-8")
        return path

    def _named(self, name: str) -> list[TaskSpec]:
        specs = self.all()
        wanted = name.strip().rstrip("/").casefold()
        if found := [spec for spec in specs if wanted in (spec.name.casefold(), spec.capability.casefold())]:
            return found
        found = [spec for spec in specs if spec.task.casefold() == wanted]
        if len(found) > 1:
            raise UserError(f"Several tasks are called {name!r}.", hint=f"Use {' or '.join(s.name for s in found)}.")
        if not found:
            known = {label for spec in specs for label in (spec.name, spec.capability, spec.task)}
            nearest = suggest(wanted, known)
            hint = nearest if nearest.endswith("?") else "See `rubricsmith tasks list`."
            raise UserError(f"There is no capability or task called {name!r}.", hint=hint)
        return found


def _minimal(capability: str, task: str) -> TaskSpec:
    return TaskSpec(capability=capability, task=task, measures=f"{task} ({capability})".replace("_", " "))


def _file_name(name: str) -> str:
    """Imported names can hold anything, and file systems may ignore case, so an odd name gets a hash."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name):
        return name
    return f"{re.sub(r'[^a-z0-9]+', '_', name.lower()).strip('_')[:60] or 'task'}-{digest(name)[:8]}"


def _read_folder(folder: Path) -> _Specs:
    specs: _Specs = {}
    paths: dict[tuple[str, str], Path] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in (".yaml", ".yml") or path.name == CAPABILITY_FILE or path.name.startswith("."):
            continue
        # `tasks show TASK > tasks/new.yaml` makes the file before it runs.
        if not (source := path.read_bytes()).strip():
            continue
        spec = parse_yaml(source, TaskSpec, name=str(path))
        key = spec.capability, spec.task
        if key in specs:
            raise UserError(f"{paths[key]} and {path} both specify {spec.name}.", hint="Rename one task.")
        specs[key], paths[key] = spec, path
    return specs


def built_in(capability: str, task: str) -> TaskSpec:
    return _built_in()[capability, task]


@cache
def _built_in() -> _Specs:
    return _read_folder(bundled.TASKS)
