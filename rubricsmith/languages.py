"""Language codes and names."""

import langcodes


def parse_language(text: str) -> str:
    """The BCP 47 tag for a code or a name in any case. Raises `ValueError` for anything else."""
    if langcodes.tag_is_valid(text):
        return langcodes.standardize_tag(text)
    try:
        return langcodes.find(text).to_tag()
    except LookupError:
        raise ValueError(f"{text!r} is not a language code or name") from None


def language_name(tag: str) -> str:
    return langcodes.get(tag).display_name()


def same_language(tag: str, other: str) -> bool:
    """Whether both tags name one language, whatever their region or script."""
    return tag.split("-")[0].casefold() == other.split("-")[0].casefold()
