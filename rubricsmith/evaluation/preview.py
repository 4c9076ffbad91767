"""What an evaluation would take, and what to know before trusting it, worked out without a call."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from rubricsmith.domain.messages import Message, Request, Usage, estimate_tokens
from rubricsmith.evaluation.plan import Plan
from rubricsmith.models.prices import BATCH_PROVIDERS, estimate_cost
from rubricsmith.models.sampling import unsupported_settings
from rubricsmith.scoring.answers import Answer, prompt_of
from rubricsmith.scoring.jury import family_of
from rubricsmith.store import scores
from rubricsmith.store.database import Database

_UNKNOWN_ANSWER = "x" * 1200


@dataclass(frozen=True)
class Estimate:
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None when the model's price is unknown."""


def estimate(database: Database, plan: Plan) -> list[Estimate]:
    """For each model that is called, as if nothing were cached, retried or spent on reasoning.

    An answer is taken to be as long as that model's have been, or else as the reference, or else 300 tokens.
    """
    past = database.read(scores.listing)
    calls, read, written = Counter[str](), Counter[str](), Counter[str]()

    def count(name: str, messages: Iterable[Message], reply_tokens: int, times: int = 1) -> None:
        calls[name] += times
        read[name] += times * estimate_tokens(messages)
        written[name] += times * reply_tokens

    for entrant in plan.entrants:
        lengths = [score.answer_length for score in past if score.model_identity == entrant.identity]
        usual_answer = "x" * round(statistics.fmean(lengths)) if lengths else None
        for instance, attempt in entrant.work():
            tries = 0 if attempt or entrant is plan.baseline else plan.settings.refine
            if entrant.answers is not None:
                answer = entrant.answers[instance.id][attempt]
            else:
                texts = [usual_answer or reference or _UNKNOWN_ANSWER for reference in instance.references]
                answer = Answer.of([Answer(text=text) for text in texts])
                sent = [*prompt_of(instance), *(Message("system", str(tool.as_sent())) for tool in instance.tools)]
                for text, follow_up in zip_longest([*texts, *texts[-1:] * tries], instance.follow_ups):
                    count(entrant.name, sent, estimate_tokens([Message("assistant", text)]))
                    sent += [Message("assistant", text), Message("user", follow_up.input if follow_up else "")]
            for name, scorer in plan.scorers.items():
                if not plan.protocol.skips(scorer, instance):
                    for question in scorer.questions(plan.protocol.shown_to_judge(instance), answer):
                        count(name, question.messages, question.reply_tokens, plan.settings.samples * (1 + tries))

    def cost(name: str) -> float | None:
        usage = Usage(read[name], written[name])
        return estimate_cost(plan.models[name], usage, calls=calls[name], batch=plan.settings.batch)

    return [Estimate(name, calls[name], read[name], written[name], cost(name)) for name in calls]


def caveats(plan: Plan) -> list[str]:
    return [*_errata(plan), *_own_family(plan), *_weaknesses(plan), *_protocol_gaps(plan), *_unbatched(plan)]


def _errata(plan: Plan) -> Iterator[str]:
    if plan.release:
        ids = {instance.id for entrant in plan.entrants for instance in entrant.instances}
        for erratum in plan.release.errata():
            if erratum.id is None or erratum.id in ids:
                yield f"Release {plan.release.version} has an erratum. {erratum}"


def _own_family(plan: Plan) -> Iterator[str]:
    families = {family_of(plan.models[judge]) for judge in plan.settings.judges}
    if own := [entrant.name for entrant in plan.entrants if families == {entrant.family}]:
        yield f"Every judge is of the same family as {', '.join(own)}, and judges tend to favour their own."


def _weaknesses(plan: Plan) -> Iterator[str]:
    instances = {instance.id: instance for entrant in plan.entrants for instance in entrant.instances}
    for judge, scorer in plan.scorers.items():
        for weakness, count in Counter(filter(None, map(scorer.weakness, instances.values()))).items():
            yield f"{judge} is less reliable on {count:,} of the instances: {weakness}."


def _protocol_gaps(plan: Plan) -> Iterator[str]:
    if plan.settings.protocol == "default":
        return
    answering, judging = plan.protocol.answering, plan.protocol.judging
    roles = [(name, "answers", answering) for name in plan.settings.models if name in plan.models]
    roles += [(name, "judges", judging) for name in plan.settings.judges if judging]
    blank = Request((), max_tokens=1, purpose="")
    for name, verb, sampling in roles:
        model = plan.models[name]
        if verb == "judges" and not plan.scorers[name].writes_feedback:
            yield f"{name} judges by checklist, which the {plan.settings.protocol} protocol does not."
            continue
        gaps = list(unsupported_settings(model, replace(blank, **vars(sampling))))
        if model.max_tokens not in (None, sampling.max_tokens):
            gaps.append("max_tokens")
        if gaps:
            yield f"{name} {verb} without the {plan.settings.protocol} protocol's {', '.join(gaps)}."


def _unbatched(plan: Plan) -> Iterator[str]:
    direct = [name for name, model in plan.models.items() if model.provider not in BATCH_PROVIDERS]
    if plan.settings.batch and direct:
        yield f"Called directly, for lack of a batch API: {', '.join(direct)}."
