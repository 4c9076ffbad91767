"""One revision of a candidate with its stored evidence, as the gates read it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from rubricsmith.checks import Subject
from rubricsmith.config.settings import Config, RoleName
from rubricsmith.domain.candidates import Origin
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.gate_settings import Gates, ScreenSettings
from rubricsmith.domain.guidelines import Guideline
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Message, Request
from rubricsmith.domain.originals import Original
from rubricsmith.domain.targets import TargetScores
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates import format_1
from rubricsmith.gates.critics import first_critic, second_critic
from rubricsmith.gates.evidence import Evidence, Key, answerer
from rubricsmith.gates.needs import Answering, Judging, Need, Question, Verifying, Writing, Written
from rubricsmith.gates.own_material import with_retrieved_passages
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Answer, Sampling, prompt_of
from rubricsmith.scoring.judge import settled_verdict, shown_to_judge
from rubricsmith.scoring.jury import Verdict, family_of, family_of_id
from rubricsmith.scoring.verifying import with_checks
from rubricsmith.scoring.yes_no import PROMPT as YES_NO_PROMPT

Found = TypeVar("Found", bound=BaseModel)

_SMALL_MODEL_TOKENS = 160
_PANEL_SAMPLING = Sampling(max_tokens=2048, temperature=0.0)


@dataclass(frozen=True)
class Setup:
    """What the gates need besides a candidate. It is the same for all candidates of a task."""

    config: Config
    task: TaskSpec
    prompts: PromptLibrary
    abilities: Mapping[str, float] = field(default_factory=dict)
    """By model label."""
    exhaustive: bool = False
    gathering: bool = False
    """Whether a run is at hand to get what is missing."""
    screen_files_digest: str = ""
    """Of the contamination files and custom checks; empty without any, and then left out of keys."""
    task_is_adopted: bool = False
    """Whether the user wrote the task's specification, or copied it into the workspace."""
    guidelines: tuple[Guideline, ...] = ()
    """Those for this task, in any language."""

    @cached_property
    def gates(self) -> Gates:
        return self.task.gates_over(self.config.gates)

    @cached_property
    def panel(self) -> tuple[str, ...]:
        """Weakest first: by ability if every model has one, and otherwise as configured."""
        labels = self.config.labels("panel")
        if all(label in self.abilities for label in labels.values()):
            return tuple(sorted(labels, key=lambda name: self.abilities[labels[name]]))
        return self.config.roles.panel

    @cached_property
    def learnt_order(self) -> tuple[str, ...]:
        """The panel's labels, if abilities have put them in another order than the config's."""
        reordered = self.panel != self.config.roles.panel
        return tuple(self.config.labels("panel")[name] for name in self.panel) if reordered else ()

    @cached_property
    def screen_settings(self) -> tuple[object, ...]:
        return (
            self.task.model_dump(include={"answer_kind", "intended"}),
            self.gates.model_dump(include=set(ScreenSettings.model_fields)),
            self.config.screening.model_dump(),
            self.config.drafting.rubric_language,
        )

    @cached_property
    def judge_prompts(self) -> list[str]:
        return list(self.prompts.fingerprints("judge"))

    @cached_property
    def key(self) -> str:
        """Changes when the same evidence might lead to another decision, or might have gone stale."""
        roles = self.config.roles
        names = (*roles.critics, *roles.panel, *roles.judges, *roles.quick_judges)
        models = [self.config.models[name] for name in names]
        return digest(
            [(model.identity(), model.family) for model in models],
            [part.model_dump() for part in (roles, self.gates, self.config.screening, self.task)],
            self.config.drafting.rubric_language,
            self.prompts.fingerprints("verify", "probe", "judge"),
            *filter(None, [self.screen_files_digest, self.task_is_adopted, [g.model_dump() for g in self.guidelines]]),
            *filter(None, [self.config.glossary]),
        )

    @cached_property
    def _answerers(self) -> dict[str, str]:
        return {name: answerer(model) for name, model in self.config.models.items()}

    def answerer(self, model: str) -> str:
        return self._answerers[model]

    def key_of(self, model: str, request: object, subject: str) -> Key:
        return Key(digest(self.answerer(model), request), subject, self.config.models[model].max_tokens)

    def rules_in(self, language: str) -> list[str]:
        return list(dict.fromkeys(each.text for each in self.guidelines if each.covers_language(language)))

    def is_small(self, model: str) -> bool:
        return self.config.models[model].is_small

    def named(self, label: str | None) -> str | None:
        """The configured drafter with this label."""
        return next((name for name, own in self.config.labels("drafters").items() if own == label), None)


@dataclass
class Case:
    """Asking for evidence that is not stored gives None and adds it to `missing`. No method calls a model."""

    setup: Setup
    id: str
    language: str
    origin: Origin
    content: Content
    evidence: Evidence
    dismissed: Mapping[str, str] = field(default_factory=dict)
    """The reviewer who dismissed a finding, by its mark."""
    original: Original | None = None
    """What it was localized from."""
    shows_stale: bool = False
    """Also find what was made before the workspace's own prompts changed. It may be shown, and decides nothing."""
    missing: list[Need] = field(default_factory=list)
    used_models: dict[str, dict[str, None]] = field(default_factory=dict)
    used_prompts: dict[str, str] = field(default_factory=dict)
    earlier: set[RoleName] = field(default_factory=set)
    """The roles whose evidence was made under an earlier prompt."""
    targets: dict[str, TargetScores] = field(default_factory=dict)
    """What the gates have read so far of each target's answers."""
    # A gate is checked again after every reply, so what it asks for is built once, and what it finds is read once.
    _writings: dict[str, Writing] = field(default_factory=dict)
    _needs: dict[object, Need] = field(default_factory=dict, init=False)
    _found: dict[tuple[RoleName, str, Key], Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.as_written = self.content
        self.content = with_retrieved_passages(self.content, self.origin, self.setup.task)

    def forget_what_was_used(self) -> None:
        self.used_models, self.used_prompts, self.targets, self._found = {}, {}, {}, {}

    @property
    def subject(self) -> Subject:
        return Subject(self.id, self.setup.task, self.language, self.as_written)

    @cached_property
    def screen_key(self) -> str:
        """A hash of the text, and of the settings that the free checks read."""
        return digest("screen", self.as_written.model_dump(), self.language, *self.setup.screen_settings)

    @property
    def task_applies(self) -> bool:
        """An import is held to a specification only if the user wrote or adopted it; its authors never saw ours."""
        if self.original and self.content.localization:
            return False  # It answers to its original.
        # The task of a completed row may itself have been proposed from the rows.
        return self.origin.kind != "imported" or (self.setup.task_is_adopted and not self.origin.given)

    @cached_property
    def critic(self) -> str | None:
        return first_critic(self.setup.config, self._drafters_family)

    @cached_property
    def second_critic(self) -> str | None:
        return self.critic and second_critic(self.setup.config, self.critic, self._drafters_family)

    def wrote_it(self, model: str) -> bool:
        return self.setup.config.models[model].label == self.origin.drafter

    @cached_property
    def _drafters_family(self) -> str:
        if drafter := self.setup.named(self.origin.drafter):
            return family_of(self.setup.config.models[drafter])
        return family_of_id((self.origin.drafter or "").partition(":")[2])

    def find(self, need: Need, kind: type[Found], *, required: bool = True) -> Found | None:
        if (stored := self.evidence.get(need.key)) is not None:
            return kind.model_validate_json(stored)
        if required and all(need.key != other.key for other in self.missing):
            self.missing.append(need)
        return None

    def written(
        self,
        model: str,
        purpose: str,
        prompt: str,
        max_tokens: int,
        schema: type[BaseModel] | None = None,
        *,
        wording: Mapping[str, Any] | None = None,
        required: bool = True,
        role: RoleName = "critics",
        **values: Any,
    ) -> Written | None:
        """A critic's reply. `values` must be JSON, and only what the prompt reads.

        `wording` goes over the values, and counts as part of the prompt: a reply from before it changed is still found.
        """
        setup = self.setup
        subject = digest(prompt, setup.answerer(model), values)
        if subject not in self._writings:
            messages = setup.prompts.render(prompt, **{**values, **(wording or {})})
            limit = _SMALL_MODEL_TOKENS if setup.is_small(model) else max_tokens
            request = Request(messages, limit, purpose, temperature=0.0, schema=schema, candidate=self.id)
            self._writings[subject] = Writing(setup.key_of(model, _turns(messages), subject), model, request)
        old_keys = format_1.reply_keys(setup.prompts, setup.config.models[model], prompt, values)
        return self._from_model(self._writings[subject], Written, role, model, [prompt], old_keys, required=required)

    def asked(self, model: str, prompt: str, **values: Any) -> Written | None:
        """`Yes` or `No`. The template gives two messages: a text, and a question about it."""
        setup = self.setup
        text, question = (message.content for message in setup.prompts.render(prompt, **values))
        shown = _turns(setup.prompts.render(YES_NO_PROMPT, text=text, question=question))
        need = Question(
            setup.key_of(model, shown, digest(setup.answerer(model), text, question)), model, text, question
        )
        old_keys = format_1.reply_keys(setup.prompts, setup.config.models[model], YES_NO_PROMPT, [text, question])
        return self._from_model(need, Written, "critics", model, [prompt, YES_NO_PROMPT], old_keys)

    def answering(self, model: str, sample: int, sampling: Sampling) -> Answering:
        """The key leaves `sampling` out, so each way of sampling has sample numbers of its own."""
        setup, content = self.setup, self.content
        beyond_text = {
            "tools": [tool.as_sent() for tool in content.tools],
            "calls": [turn.model_dump(mode="json") for turn in content.history if turn.tool_calls],
            "follow_ups": [follow_up.input for follow_up in content.follow_ups],
        }
        shown = [_turns(prompt_of(content)), sample, *[beyond_text] * any(beyond_text.values())]
        key = setup.key_of(model, shown, digest(setup.answerer(model), shown))
        return Answering(key, model, content, sampling, sample)

    def answer(self, model: str, sample: int = 0) -> Answer | None:
        """What a panel model gives."""
        setup, content = self.setup, self.content
        asked = {"system_prompt": content.system_prompt, "input": content.input}
        old_keys = format_1.reply_keys(setup.prompts, setup.config.models[model], "panel/answer", asked)
        in_format_1 = not (sample or content.history or content.tools or content.follow_ups)
        if (need := self._needs.get((model, sample))) is None:
            need = self._needs[model, sample] = self.answering(model, sample, _PANEL_SAMPLING)
        return self._from_model(need, Answer, "panel", model, [], old_keys if in_format_1 else ())

    def verdict(self, judge: str, answer: Answer, sample: int, *, required: bool) -> Verdict | None:
        """As `judge_answer` gives it. Where verifiers do the scoring, `judge` is not looked at."""
        if settled := settled_verdict(self.content, answer):
            return settled
        if not self.content.needs_judge:
            return self.verified(answer, required=required)
        verified = self.verified(answer, required=required) if self.content.verifiers else Verdict()
        judged = self._judged(judge, answer, sample, required=required)
        return with_checks(judged, verified.checks) if judged and verified else None

    def verified(self, answer: Answer, *, required: bool = True) -> Verdict | None:
        """The verdict of the verifiers alone, of which the content must have one."""
        read = [part.model_dump(mode="json") for part in (*self.content.verifiers, answer.turns[-1])]
        return self.find(Verifying(Key(digest("verifiers", read)), self.content, answer), Verdict, required=required)

    def _judged(self, judge: str, answer: Answer, sample: int, *, required: bool) -> Verdict | None:
        setup, model = self.setup, self.setup.config.models[judge]
        if (need := self._needs.get((judge, answer, sample))) is None:
            shown = shown_to_judge(setup.prompts, model, self.content, answer)
            subject = digest(setup.answerer(judge), model.judge_style, self._content_hash, answer.shown, sample)
            need = Judging(setup.key_of(judge, [shown, sample], subject), judge, self.content, answer, sample)
            self._needs[judge, answer, sample] = need
        old_keys = format_1.verdict_keys(setup.prompts, model, self.content, answer, sample)
        return self._from_model(need, Verdict, "judges", judge, setup.judge_prompts, old_keys, required=required)

    @cached_property
    def _content_hash(self) -> str:
        return self.content.content_hash

    def _from_model(
        self,
        need: Need,
        kind: type[Found],
        role: RoleName,
        model: str,
        prompts: Sequence[str],
        old_keys: Iterable[str],
        *,
        required: bool = True,
    ) -> Found | None:
        """A run gathers under today's prompts. Otherwise an upgrade that rewords a built-in one unsettles nothing."""
        if (role, model, need.key) in self._found:
            return cast(Found, self._found[role, model, need.key])
        library = self.setup.prompts
        earlier = None
        # A verdict that nothing calls for is not brought back to stand beside fresh ones.
        if not self.setup.gathering and self.evidence.get(need.key) is None and (required or role in self.earlier):
            earlier = self.evidence.earlier(need.key, old_keys, format_1.as_answer if kind is Answer else str)
        if earlier is not None and (self.shows_stale or not any(map(library.is_replaced, prompts))):
            found: Found | None = kind.model_validate_json(earlier)
            self.earlier.add(role)
        elif (found := self.find(need, kind, required=required)) is not None:
            self.used_prompts |= {prompt: library.fingerprint(prompt) for prompt in prompts}
        if found is not None:
            config = self.setup.config
            self.used_models.setdefault(role, {})[config.labels(role).get(model, config.models[model].label)] = None
            self._found[role, model, need.key] = found
        return found


def _turns(messages: Iterable[Message]) -> list[tuple[str, str]]:
    return [(message.role, message.content) for message in messages]


NO_EVIDENCE = "no_evidence"


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    complete: bool = True
    scores: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """From the panel gate: the scores of each model's answer, by identity."""


PENDING = Outcome(complete=False)


def blocked(reason: str) -> Outcome:
    """Evidence that this run cannot get. That says nothing about the candidate's quality."""
    return Outcome([Finding(check=NO_EVIDENCE, severity="warning", message=reason)], complete=False)
