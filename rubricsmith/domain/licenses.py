"""Licences, as SPDX expressions, and which of them cannot be shipped under which."""

import re

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

_HUB_NAMES = {"odbl": "ODbL-1.0", "odc-by": "ODC-By-1.0", "pddl": "PDDL-1.0", "c-uda": "C-UDA-1.0", "lgpl-lr": "LGPLLR"}
_SHARE_ALIKE = re.compile(r"CC-BY-(NC-)?SA-|ODbL-|CDLA-Sharing-|[AL]?GPL-|GFDL-|EUPL-")
_CREATIVE_COMMONS = re.compile(r"(CC-BY-(?:NC-)?SA)-([2-9]\.\d)")


def parse_license(text: str) -> str:
    """The SPDX spelling of `cc-by-sa-4.0` or `CC BY-SA 4.0`. Raises `ValueError` for anything else."""
    for spelling in (_HUB_NAMES.get(text.strip().lower(), text), "-".join(text.split())):
        try:
            return canonicalize_license_expression(spelling)
        except InvalidLicenseExpression:
            continue
    raise ValueError(
        f"{text[:80]!r} is not an SPDX licence such as CC-BY-4.0; write one of your own as LicenseRef-NAME"
    )


def conflict(source: str, benchmark: str | None) -> str | None:
    """What `source` demands that the benchmark's licence does not give, if anything."""
    if source == benchmark:
        return None
    if "(" not in source and " OR " in source:
        demands = [conflict(choice, benchmark) for choice in source.split(" OR ")]
        return demands[0] if all(demands) else None
    if _SHARE_ALIKE.search(source) and not _is_later_version(benchmark or "", source):
        return "is share-alike"
    if "-ND-" in source:
        return "forbids sharing adaptations"
    if "-NC-" in source and "-NC-" not in (benchmark or ""):
        return "forbids commercial use"
    return None


def _is_later_version(benchmark: str, source: str) -> bool:
    """From 2.0 on, Creative Commons lets an adaptation take a later version of the same licence."""
    later, earlier = _CREATIVE_COMMONS.fullmatch(benchmark), _CREATIVE_COMMONS.fullmatch(source)
    return bool(later and earlier and later[1] == earlier[1] and later[2] >= earlier[2])
