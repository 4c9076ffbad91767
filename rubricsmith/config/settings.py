"""`rubricsmith.toml`."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, ValidationError, model_validator

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.languages import parse_language, same_language
from rubricsmith.domain.licenses import parse_license
from rubricsmith.domain.records import Settings, Text, explain, suggest
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.domain.votes import Quorum
from rubricsmith.errors import UserError


class BenchmarkSettings(Settings):
    name: Text
    """The benchmark's name."""
    language: Annotated[str, AfterValidator(parse_language)] = "en"
    """The language of instances for which none is given."""
    description: str = ""
    """What the benchmark measures, in Markdown, for the top of its card."""
    license: Annotated[str, AfterValidator(parse_license)] | None = None
    """The SPDX licence under which releases are offered, such as `CC-BY-SA-4.0`."""
    authors: tuple[str, ...] = ()
    """The people or organisations who maintain it."""
    url: str | None = None
    """Its home page."""
    citation: str = ""
    """How to cite it, as BibTeX."""
    funding: str = ""
    """Who paid for it, for the card's disclosures."""
    access: str = ""
    """Who saw its instances before release or can see the private split, for the card's disclosures."""
    canary: Annotated[str, Field(pattern=r"^[ -_a-~]+$")] | None = None
    """The string that marks its files as unfit for training. Left out, the first release makes one."""
    private_share: float = Field(default=0, ge=0, lt=1)
    """The share of instances, among those not yet released, that is held back in the private split."""


RoleName = Literal["drafters", "critics", "panel", "judges"]


def _each_language_once(table: object) -> object:
    """`ko` and `Korean` become one key, and the later would silently replace the earlier."""
    spellings: dict[str, str] = {}
    for name in table if isinstance(table, dict) else ():
        if (first := spellings.setdefault(parse_language(str(name)), name)) != name:
            raise ValueError(f"{first!r} and {name!r} are the same language; put their entries under one of them")
    return table


Language = Annotated[str, AfterValidator(parse_language)]
_EachLanguageOnce = BeforeValidator(_each_language_once)
_Forms = Text | Annotated[tuple[Text, ...], Field(min_length=1)]


def _same_or_language(text: str) -> str:
    return "same" if text.strip().casefold() == "same" else parse_language(text)


class Roles(Settings):
    drafters: tuple[str, ...] = ()
    """Models that write candidates, in rotation."""
    critics: tuple[str, ...] = ()
    """Models that check a draft; one from another family than its drafter is preferred."""
    panel: tuple[str, ...] = ()
    """Models that answer each candidate, weakest first, until stored scores say otherwise."""
    judges: tuple[str, ...] = ()
    """Models that score answers."""
    quick_judges: tuple[str, ...] = ()
    """Cheap models that score first in the gates. They pass the clear cases, and leave the rest to `judges`."""
    embedder: str | None = None
    """An embedding model, for catching paraphrased duplicates."""


class Drafting(Settings):
    oversample: float = Field(default=1, ge=1, le=100)
    """How many sound candidates are tested for each one asked for. Those that best tell the panel apart are kept."""
    input_drafts: int = Field(default=3, ge=1, le=10)
    """The most inputs drafted for a candidate. Another is written only while each is like one in the benchmark."""
    exploration: float = Field(default=0.25, ge=0, le=1)
    """With `--hard-for`, the share of briefs that go to the least tried axis values, not to the target's weak spots."""
    examples: int = Field(default=3, ge=0, le=10)
    """Examples shown to the drafter."""
    rubric_language: Annotated[str, AfterValidator(_same_or_language)] = "en"
    """The language of rubrics, or `same` for the instance's own."""


class Screening(Settings):
    contamination: tuple[str, ...] = ()
    """Files or glob patterns, relative to the workspace, whose text drafts must not overlap."""
    checks: tuple[str, ...] = ()
    """Checks of your own, each as `module:function`."""


class Budget(Settings):
    run_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """The cap on a run that is started without `--budget`."""
    workspace_usd: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """The cap on all the calls that this workspace ever makes."""


class Review(Settings):
    approvals: PositiveInt = 1
    """How many different reviewers must approve a candidate. A task specification can set its own."""
    approvals_by_language: Annotated[dict[Language, PositiveInt], _EachLanguageOnce] = Field(default_factory=dict)
    """The same for one language; where a task also sets it, the larger holds."""


class Reviewer(Settings):
    languages: tuple[Language, ...] = ()
    """The languages that this reviewer reads, which set their queue."""


class Targets(Settings):
    per_task: int | None = Field(default=None, ge=0)
    """Approved instances wanted for each task in each language. Left out: none, or 10 if `languages` is set."""
    tasks: dict[str, Annotated[int, Field(ge=0)]] = Field(default_factory=dict)
    """The same for a named capability or `capability/task`; naming one adds it to the coverage."""
    languages: tuple[Language, ...] = ()
    """Languages that every task should have. Left out, those that it has already."""

    @property
    def usual(self) -> int:
        return self.per_task if self.per_task is not None else 10 * bool(self.languages)


class Config(Settings):
    database_url: str | None = None
    """A PostgreSQL URL without its password, in place of the SQLite file."""
    benchmark: BenchmarkSettings
    models: dict[str, ModelConfig] = Field(default_factory=dict)
    roles: Roles = Roles()
    drafting: Drafting = Drafting()
    glossary: Annotated[dict[Language, dict[Text, _Forms]], _EachLanguageOnce] = Field(default_factory=dict)
    """For each language, how `localize` must write a term: `invoice = "청구서"`, or a list of accepted forms."""
    screening: Screening = Screening()
    gates: Gates = Gates()
    budget: Budget = Budget()
    review: Review = Review()
    reviewers: dict[str, Reviewer] = Field(default_factory=dict)
    targets: Targets = Targets()

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        for role, value in self.roles:
            names = [value] if isinstance(value, str) else value or []
            for name in names:
                if name not in self.models:
                    raise ValueError(f"roles.{role}: {name!r} is not under [models]. {suggest(name, self.models)}")
                if names.count(name) > 1:
                    raise ValueError(f"roles.{role}: {name!r} is listed twice")
        return self

    def labels(self, role: RoleName) -> dict[str, str]:
        """How records name each model of a role. Two that would share a label get their names added."""
        labels = {name: self.models[name].label for name in getattr(self.roles, role)}
        shared = [*labels.values()]
        return {name: label if shared.count(label) == 1 else f"{label} ({name})" for name, label in labels.items()}

    def role(self, role: RoleName) -> tuple[str, ...]:
        """The models of a role that the work at hand cannot do without."""
        names: tuple[str, ...] = getattr(self.roles, role)
        if not names:
            raise UserError(f"No {role} are configured.", hint=f'Add {role} = ["NAME"] under [roles] in {CONFIG_FILE}.')
        return names


def read_config(path: Path) -> Config:
    try:
        return Config.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint="Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.", hint="Fix that line.") from error
    except ValidationError as error:
        raise UserError(f"{path.name}: {explain(error)}") from error


def is_known_to_read(config: Config, reviewer: str, language: str) -> bool:
    """Someone who lists no languages is taken to read the benchmark's own."""
    listed = (each.languages for name, each in config.reviewers.items() if name.casefold() == reviewer.casefold())
    return any(same_language(tag, language) for tag in next(listed, ()) or [config.benchmark.language])


def quorum_for(config: Config, task: TaskSpec, language: str) -> Quorum:
    by_language = [n for tag, n in config.review.approvals_by_language.items() if same_language(tag, language)]
    approvals = max([*by_language, *([task.approvals] if task.approvals else [])], default=config.review.approvals)
    listed = {name.casefold(): reviewer.languages for name, reviewer in config.reviewers.items() if reviewer.languages}
    readers = {name for name, tags in listed.items() if any(same_language(tag, language) for tag in tags)}
    # Someone who lists no languages is trusted with the benchmark's own, and with those that nobody lists.
    unlisted_reads = not readers or same_language(language, config.benchmark.language)
    return Quorum(approvals, lambda name: name.casefold() in readers if name.casefold() in listed else unlisted_reads)
