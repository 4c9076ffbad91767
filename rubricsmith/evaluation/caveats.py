"""What a person should know before trusting an evaluation's scores."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rubricsmith.evaluation.plan import Plan
from rubricsmith.judging.jury import family_of
from rubricsmith.models.messages import Request
from rubricsmith.models.prices import BATCH_PROVIDERS
from rubricsmith.models.sampling import unsupported_settings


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
    roles = [(name, "answers", answering) for name in plan.settings.models]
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
