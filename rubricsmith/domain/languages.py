"""Language codes and names."""

import re
from functools import cache

import langcodes

# Valid tags that name no language: undetermined, several, uncoded, none at all, and those for private use.
_NO_LANGUAGE = re.compile(r"und|mul|mis|zxx|q[a-t][a-z]|x-.*")
# Country codes that are typed in place of a language's.
_COUNTRY_SLIPS = {"jp": "ja", "cn": "zh", "gr": "el", "dk": "da", "cz": "cs", "ua": "uk", "vn": "vi", "kz": "kk"}
_QUALIFIED = re.compile(r"(?P<name>[^(),]+?) *[(,] *(?P<qualifier>[^()]+)\)?")
_LONGEST = 80


def parse_language(text: str) -> str:
    """The BCP 47 tag for a code or a name in any case. Raises `ValueError` for anything else."""
    typed = " ".join(text.split())
    plausible = len(typed) <= _LONGEST and not typed.endswith("-")
    tag = (_from_code(typed) or _from_name(typed)) if plausible else None
    if tag is None or _NO_LANGUAGE.fullmatch(langcodes.get(tag).language or "und"):
        meant = _COUNTRY_SLIPS.get(typed.lower())
        advice = f"you may mean {meant!r}" if meant else "write it like 'ko', 'pt-BR' or 'Swahili'"
        raise ValueError(f"{text[:_LONGEST]!r} is not a language code or name; {advice}")
    return tag


@cache
def language_name(tag: str) -> str:
    # The table of names takes a second to load, which an English workspace can be spared.
    return "English" if tag == "en" else langcodes.get(tag).display_name()


def base_language(tag: str) -> str:
    """The tag without its region or script."""
    return tag.partition("-")[0].casefold()


def same_language(tag: str, other: str) -> bool:
    """Whether both tags name one language, whatever their region or script."""
    return base_language(tag) == base_language(other)


def _from_code(text: str) -> str | None:
    return langcodes.standardize_tag(text) if text.isascii() and langcodes.tag_is_valid(text) else None


def _from_name(text: str) -> str | None:
    if code := _look_up("language", text):
        # So that "Kiswahili" and "Swahili", or "Mandarin" and "Chinese", are one language.
        return langcodes.standardize_tag(code, macro=True)
    if parts := _QUALIFIED.fullmatch(text):
        language = _look_up("language", parts["name"])
        qualifier = _look_up("territory", parts["qualifier"]) or _look_up("script", parts["qualifier"])
        if language and qualifier:
            return _from_code(f"{language}-{qualifier}")
    return None


def _look_up(category: str, name: str) -> str | None:
    """The code with exactly this name, in English or any other language.

    `langcodes.find` also accepts whatever begins with a name, and so reads "Germany" and "Polished" as languages.
    """
    from language_data.names import get_trie_value, load_trie, normalize_name  # type: ignore[import-untyped]
    from language_data.util import data_filename  # type: ignore[import-untyped]

    for written_in in ("en", "und"):
        names = load_trie(data_filename(f"trie/{written_in}/name_to_{category}.marisa"))
        if (key := normalize_name(name)) in names:
            return str(get_trie_value(names, key))
    return None
