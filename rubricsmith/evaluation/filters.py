"""Narrows an evaluation to some capabilities, tasks or languages."""

from collections.abc import Sequence

from rubricsmith.arguments import comma_separated, parse_languages
from rubricsmith.errors import UserError
from rubricsmith.evaluation.settings import EvaluationSettings
from rubricsmith.instances import Instance
from rubricsmith.languages import base_language
from rubricsmith.records import suggest


def narrow(instances: Sequence[Instance], settings: EvaluationSettings) -> list[Instance]:
    """Those that pass every kind of filter. A name that matches nothing is an error, as it is probably misspelt."""
    filters = (
        ("capability", comma_separated(settings.capabilities), _capability_names),
        ("task", comma_separated(settings.tasks), _task_names),
        ("language", parse_languages(settings.languages), _language_names),
    )
    kept = list(instances)
    for kind, wanted, names_of in filters:
        if not wanted:
            continue
        known = {name.casefold() for instance in instances for name in names_of(instance)}
        for name in wanted:
            if name.casefold() not in known:
                raise UserError(f"No instance has the {kind} {name!r}.", hint=suggest(name, known))
        kept = [
            instance for instance in kept if {n.casefold() for n in wanted} & {n.casefold() for n in names_of(instance)}
        ]
    if not kept:
        raise UserError("No instance passes all of those filters.", hint="Leave one out.")
    return kept


def _capability_names(instance: Instance) -> set[str]:
    return {instance.capability}


def _task_names(instance: Instance) -> set[str]:
    return {instance.capability, instance.task, f"{instance.capability}/{instance.task}"}


def _language_names(instance: Instance) -> set[str]:
    return {instance.language, base_language(instance.language)}
