"""A guideline: a rule that a person has adopted, with the part of the benchmark that it is for."""

from typing import Annotated, Any

from pydantic import AfterValidator, model_validator

from rubricsmith.domain.languages import language_name, parse_language
from rubricsmith.domain.records import Settings

LONGEST = 500


def _one_short_line(text: str) -> str:
    if not (line := " ".join(text.split())):
        raise ValueError("must not be empty")
    if len(line) > LONGEST:
        raise ValueError(f"has {len(line):,} characters, and a guideline at most {LONGEST}; split it")
    return line


class Guideline(Settings):
    text: Annotated[str, AfterValidator(_one_short_line)]
    task: str | None = None
    """A capability or `capability/task`; None for the whole benchmark."""
    language: Annotated[str, AfterValidator(parse_language)] | None = None
    """`pt` covers `pt-BR`, but not the other way round."""

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, entry: Any) -> Any:
        if isinstance(entry, dict):
            return {key: value for key, value in entry.items() if value != "" or key == "text"}
        return {"text": entry} if isinstance(entry, str) else entry

    def covers_task(self, capability: str, task: str) -> bool:
        return self.task in (None, capability, f"{capability}/{task}")

    def covers_language(self, tag: str) -> bool:
        if self.language is None:
            return True
        (base, *narrower), (its_base, *its_parts) = self.language.split("-"), tag.split("-")
        return base == its_base and set(narrower) <= set(its_parts)

    @property
    def scope(self) -> str:
        """In words."""
        language = f" in {language_name(self.language)}" if self.language else ""
        return (self.task or ("every task" if language else "the whole benchmark")) + language

    def repeats(self, other: "Guideline") -> bool:
        return (gist(self.text), self.task, self.language) == (gist(other.text), other.task, other.language)


def gist(text: str) -> str:
    """Equal for sentences that differ only in case, spacing or a full stop."""
    return " ".join(text.casefold().split()).rstrip(".")
