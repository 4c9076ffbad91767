"""What each target cannot hold. An export is refused, since leaving a part out would change what is measured."""

import json
from collections import defaultdict
from collections.abc import Callable

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.phrasing import counted
from rubricsmith.errors import UserError
from rubricsmith.releases.release import Release

_Test = Callable[[Instance], object]

_FOLLOW_UPS: dict[str, _Test] = {"follow_ups": lambda instance: instance.follow_ups}
_TOOLS: dict[str, _Test] = {"tools": lambda instance: instance.uses_tools}
_CANNOT_HOLD: dict[str, dict[str, _Test]] = {
    "biggen": {
        "history": lambda instance: instance.history,
        **_FOLLOW_UPS,
        **_TOOLS,
        "verifiers": lambda instance: instance.verifiers,
        "scoring by a checklist": lambda instance: instance.scoring == "checklist",
    },
    "lm-eval": _FOLLOW_UPS | _TOOLS,
    "promptfoo": {
        **_FOLLOW_UPS,
        # It would put that file's contents there.
        "a text in tools that starts with file://": lambda instance: any(
            '"file://' in json.dumps(tool.as_sent()) for tool in instance.tools
        ),
    },
}


def require_fit(release: Release, format: str) -> None:
    if format not in _CANNOT_HOLD or release.manifest.format_version == 1:
        return
    misfits = defaultdict(list)
    for instance in release.instances():
        for part in (part for part, has in _CANNOT_HOLD[format].items() if has(instance)):
            misfits[part].append(instance.id)
    if misfits:
        parts = (f"{part} ({counted(len(ids), 'instance')}, such as {ids[0]})" for part, ids in misfits.items())
        raise UserError(
            f"The {format} format cannot hold {' or '.join(parts)}.",
            hint="Export it as inspect, huggingface, jsonl or csv, which hold every shape.",
        )
