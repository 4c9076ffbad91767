"""Which template a request was rendered from. The signs are read from the templates, so rewording breaks nothing."""

from collections import Counter, defaultdict
from functools import cache

from jinja2 import Environment, nodes

from rubricsmith import bundled

_SHORTEST_SIGN = 16


def template_of(call, prompts=bundled.PROMPTS):
    """Such as `probe/damaged`; None for an instance that is put to a model under test."""
    text, found = call.text, Counter()
    for sign, name in _signs(prompts).items():
        if sign in text:
            found[name] += len(sign)
    return max(found, key=found.get, default=None)


@cache
def _signs(prompts):
    """Each piece of fixed text that only one template has, and that template, unless it is only ever included."""
    owners = defaultdict(set)
    for path in sorted(prompts.rglob("*.jinja")):
        name = path.relative_to(prompts).with_suffix("").as_posix()
        for data in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.TemplateData):
            for line in map(str.strip, data.data.splitlines()):
                if len(line) >= _SHORTEST_SIGN:
                    owners[line].add(name)
    alone = {sign: min(names) for sign, names in owners.items() if len(names) == 1}
    return {sign: name for sign, name in alone.items() if not name.startswith("parts/") and "/_" not in name}
