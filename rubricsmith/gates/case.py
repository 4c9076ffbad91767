"""One revision of a candidate with its stored evidence, as the gates read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from rubricsmith.candidates import Origin
from rubricsmith.checks.report import Subject
from rubricsmith.config import Config
from rubricsmith.gates.needs import Judging, Need, Question, Screening, Writing, Written, provisional
from rubricsmith.gates.settings import Gates
from rubricsmith.hashing import digest
from rubricsmith.instances import Content
from rubricsmith.judging.judge import verdict_key
from rubricsmith.judging.jury import family_of, family_of_id
from rubricsmith.judging.verdicts import Verdict
from rubricsmith.judging.yes_no import PROMPT as YES_NO_PROMPT
from rubricsmith.prompt_library import PromptLibrary
from rubricsmith.tasks import TaskSpec

Evidence = TypeVar("Evidence", bound=BaseModel)


@dataclass(frozen=True)
class Setup:
    """What the gates need besides a candidate. It is the same for all candidates of a task."""

    config: Config
    task: TaskSpec
    prompts: PromptLibrary
    abilities: Mapping[str, float] = field(default_factory=dict)
    """By model identity."""
    exhaustive: bool = False
    screen_files_digest: str = ""
    """Of the contamination files and custom checks; empty without any, and then left out of keys."""

    @cached_property
    def gates(self) -> Gates:
        return self.task.gates_over(self.config.gates)

    @cached_property
    def panel(self) -> tuple[str, ...]:
        """Weakest first: by ability if every model has one, and otherwise as configured."""
        names, models = self.config.roles.panel, self.config.models
        if all(models[name].label in self.abilities for name in names):
            return tuple(sorted(names, key=lambda name: self.abilities[models[name].label]))
        return names

    @cached_property
    def learnt_order(self) -> tuple[str, ...]:
        """The panel's identities, if abilities have put them in another order than the config's."""
        reordered = self.panel != self.config.roles.panel
        return tuple(self.config.models[name].label for name in self.panel) if reordered else ()

    @cached_property
    def key(self) -> str:
        """Changes when the same evidence might lead to another decision, or might have gone stale."""
        roles = self.config.roles
        models = [self.config.models[name] for name in (*roles.critics, *roles.panel, *roles.judges)]
        return digest(
            [
                (model.label, model.judge_style, model.family, model.reasoning_effort, model.extra, model.max_tokens)
                for model in models
            ],
            [part.model_dump() for part in (roles, self.gates, self.config.screening, self.task)],
            self.config.drafting.rubric_language,
            self.prompts.fingerprints("verify", "probe", "panel", "judge"),
            *filter(None, [self.screen_files_digest]),
        )

    def is_small(self, model: str) -> bool:
        """A model that can only judge by checklist is given simple prompts in its other roles too."""
        return self.config.models[model].judge_style == "checklist"

    def named(self, identity: str | None) -> str | None:
        """The configured drafter with this identity."""
        return next((n for n in self.config.roles.drafters if self.config.models[n].label == identity), None)


@dataclass
class Case:
    """Asking for evidence that is not stored gives None and adds it to `missing`. No method calls a model."""

    setup: Setup
    id: str
    language: str
    origin: Origin
    content: Content
    evidence: dict[str, str]
    missing: list[Need] = field(default_factory=list)
    used_models: dict[str, dict[str, None]] = field(default_factory=dict)
    used_prompts: dict[str, str] = field(default_factory=dict)
    _verdict_keys: dict[tuple[str, str, int], str] = field(default_factory=dict)

    @property
    def subject(self) -> Subject:
        return Subject(self.id, self.setup.task, self.language, self.content)

    @cached_property
    def critic(self) -> str | None:
        """Models are blind to their own mistakes, so the first critic from another family than the drafter's."""
        config, drafter = self.setup.config, self.setup.named(self.origin.drafter)
        own = (
            family_of(config.models[drafter])
            if drafter
            else family_of_id((self.origin.drafter or "").partition(":")[2])
        )
        return min(config.roles.critics, key=lambda name: family_of(config.models[name]) == own, default=None)

    def find(self, need: Need, kind: type[Evidence], *, required: bool = True) -> Evidence | None:
        stored = self.evidence.get(need.key)
        if stored is None and not isinstance(need, Screening):
            stored = self.evidence.get(provisional(need.key, self.setup.config.models[need.model]))
        if stored is not None:
            return kind.model_validate_json(stored)
        if required and all(need.key != other.key for other in self.missing):
            self.missing.append(need)
        return None

    def written(
        self, role: str, model: str, prompt: str, max_tokens: int, schema: type[BaseModel] | None = None, **values: Any
    ) -> Written | None:
        """`values` must be JSON, and only what the prompt reads."""
        need = Writing(self._key(model, prompt, values), model, prompt, values, max_tokens, schema)
        return self._credited(self.find(need, Written), role, model, prompt)

    def asked(self, model: str, prompt: str, **values: Any) -> Written | None:
        """`Yes` or `No`. The template gives two messages: a text, and a question about it."""
        text, question = (message.content for message in self.setup.prompts.render(prompt, **values))
        need = Question(self._key(model, YES_NO_PROMPT, [text, question]), model, text, question)
        return self._credited(self.find(need, Written), "critics", model, prompt, YES_NO_PROMPT)

    def verdict(self, judge: str, answer: str, sample: int, *, required: bool) -> Verdict | None:
        model = self.setup.config.models[judge]
        if (judge, answer, sample) not in self._verdict_keys:
            key = verdict_key(self.setup.prompts, model, self.content, answer, sample)
            self._verdict_keys[judge, answer, sample] = key
        need = Judging(self._verdict_keys[judge, answer, sample], judge, answer, sample)
        verdict = self.find(need, Verdict, required=required)
        return self._credited(verdict, "judges", judge, *self.setup.prompts.fingerprints("judge"))

    def _key(self, name: str, prompt: str, values: object) -> str:
        model = self.setup.config.models[name]
        return digest(self.setup.prompts.fingerprint(prompt), model.label, model.reasoning_effort, model.extra, values)

    def _credited(self, found: Evidence | None, role: str, model: str, *prompts: str) -> Evidence | None:
        if found is not None:
            self.used_models.setdefault(role, {})[self.setup.config.models[model].label] = None
            self.used_prompts |= {prompt: self.setup.prompts.fingerprint(prompt) for prompt in prompts}
        return found
