"""Which instances are copies of one another: the same text, give or take typing, spacing and light edits.

Instances of one task often share a template. So a run of characters counts for less the more instances hold it, and two
are copies when what they alone share outweighs what the smaller one has of its own.
"""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Draft
from rubricsmith.releases.manifest import LATER_FIELDS

_RUN = 7
_COMMON = 12
"""A run that more instances hold than this says nothing about any two of them."""
_LEAST_SHARED = 3
_SHARE_OF_A_COPY = 0.55
_SHARE_OF_A_QUOTATION = 0.7
"""Of all an input's runs, the common ones too: a rubric on the same topic may hold its rare words by chance."""
# Past this many runs in all, each text is represented by a sample of its own.
_MOST_RUNS, _SMALLEST_SAMPLE = 6_000_000, 96
_SHORTEST_PART = 30
"""Shorter turns, such as a greeting, are nobody's secret."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NOT_SPELLING = re.compile(r"[^\w+*/<=>^%\U0001F300-\U0001FAFF-]+")
_NUMBER = re.compile(r"\d+")

_Hashes = NDArray[np.uint64]


def spelling(text: str) -> str:
    """The text without case, accents, spacing or punctuation. A number is one character, so 12 is no part of 112."""
    plain = unicodedata.normalize("NFKD", text).casefold()
    plain = _NUMBER.sub(lambda number: chr(0x20000 + zlib.crc32(number[0].encode()) % 0xA000), plain)
    kept = _NOT_SPELLING.sub("", plain)
    # Morse code and the like consist of punctuation, which then has to count.
    return kept if 10 * len(kept) >= len(plain) else "".join(plain.split())


def copies(texts: Iterable[tuple[str, Sequence[Draft]]], expected: int) -> list[tuple[str, str]]:
    """Pairs of names that link every copy to its original. Each name comes with the versions that its text has had."""
    sample = max(_SMALLEST_SAMPLE, _MOST_RUNS // max(expected, 1))
    names: list[str] = []
    by_prompt: defaultdict[str, list[int]] = defaultdict(list)
    inputs, exchanges, framings = [], [], []
    parts: list[tuple[int, str, _Hashes]] = []
    for place, (name, versions) in enumerate(texts):
        names.append(name)
        asked = [spelling(content.input) for content in versions]
        for content, input in zip(versions, asked, strict=True):
            by_prompt[digest(spelling(content.system_prompt), input)].append(place)
        of_inputs = _runs(asked)
        inputs.append(_lowest(of_inputs, sample))
        references = _runs(answered := [spelling(content.reference_answer) for content in versions])
        parts += [(place, "input", inputs[-1])] * (max(map(len, asked)) >= _SHORTEST_PART // 2)
        parts += [(place, "reference", _lowest(references, sample))] * (max(map(len, answered)) >= _SHORTEST_PART)
        for kind, text in sorted({part for content in versions for part in _later_parts(content)}):
            parts.append((place, kind, _lowest(_runs([text]), sample)))
        exchanges.append(_lowest(np.concatenate([of_inputs, references]), sample))
        framings.append(_lowest(_runs([_framing(content) for content in versions]), sample // 2))
    pairs = {pair for places in by_prompt.values() for pair in pairwise(places)}
    if names:
        pairs.update(_alike(inputs), _alike(exchanges))
        # Half of each sample, so that this takes no more memory than the others.
        questions = [(place, hashes[: sample // 2]) for place, kind, hashes in parts if kind == "input"]
        for one, other in _alike([*(hashes for _, hashes in questions), *framings]):
            if one < len(questions) <= other and _quotes(framings[other - len(questions)], questions[one][1]):
                pairs.add((questions[one][0], other - len(questions)))
    if any(kind in ("turn", "aside") for _, kind, _ in parts):
        for one, other in _alike([hashes for _, _, hashes in parts]):
            kinds = {parts[one][1], parts[other][1]}
            # Unrelated instances share tools, verifiers and metadata, so those count only beside what is said.
            if "turn" in kinds or ("aside" in kinds and len(kinds) == 2):
                pairs.add((parts[one][0], parts[other][0]))
    return [(names[first], names[second]) for first, second in sorted(pairs) if first != second]


def _framing(content: Draft) -> str:
    """Unrelated instances share these texts, so they count only where they hold another's input."""
    fields = content.model_dump(mode="json", include={"system_prompt", "score_rubric", "checklist"})
    return spelling(" ".join(_strings(fields)))


def _quotes(framing: _Hashes, input: _Hashes) -> bool:
    comparable = input[input <= framing[-1]]  # A sample holds the lowest hashes.
    return bool(np.isin(comparable, framing).mean() >= _SHARE_OF_A_QUOTATION)


def _later_parts(content: Draft) -> Iterator[tuple[str, str]]:
    """Each text beyond the input and the reference that could hold another instance's, as a `turn` or an `aside`."""
    fields = {name for name in LATER_FIELDS if getattr(content, name)} - {"scoring"}
    for name, value in content.model_dump(mode="json", include=fields).items() if fields else ():
        for text in map(spelling, _strings(value)):
            if len(text) >= _SHORTEST_PART:
                yield "turn" if name in ("history", "follow_ups") else "aside", text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _runs(texts: Sequence[str]) -> _Hashes:
    """A hash of every run of characters. The padding lets the ends of a short text count in full."""
    padding = "\0" * (_RUN - 1)
    points = np.frombuffer(f"{padding}{padding.join(texts)}{padding}".encode("utf-32-le"), dtype="<u4")
    hashes = np.zeros(len(points) - _RUN + 1, dtype=np.uint64)
    for offset in range(_RUN):
        hashes += points[offset : offset + len(hashes)]
        hashes *= _MULTIPLIER
    hashes ^= hashes >> np.uint64(32)
    hashes *= _MULTIPLIER
    return hashes


def _lowest(hashes: _Hashes, count: int) -> _Hashes:
    ordered = np.sort(hashes)
    lowest: _Hashes = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])][:count].copy()
    return lowest


def _alike(texts: Sequence[_Hashes]) -> Iterator[tuple[int, int]]:
    hashes = np.concatenate(texts)
    order = np.argsort(hashes, kind="stable")
    hashes, owners = hashes[order], np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts)))[order]
    sizes = np.diff(np.flatnonzero(np.concatenate([[True], hashes[1:] != hashes[:-1], [True]])))
    holders = np.repeat(sizes, sizes)
    weight = np.bincount(owners, 1 / holders**2, len(texts))

    rare = (holders > 1) & (holders <= _COMMON)
    hashes, owners, holders = hashes[rare], owners[rare], holders[rare]
    # Slices of the texts take turns, since all the pairs that share a run would fill the memory.
    slices = 1 + int(holders.sum()) // _MOST_RUNS
    for part in range(slices):
        starts = np.flatnonzero(owners % slices == part)
        found, held_by = [], []
        for gap in range(1, _COMMON):
            starts = starts[starts + gap < len(hashes)]
            starts = starts[hashes[starts] == hashes[starts + gap]]
            found.append(owners[starts].astype(np.int64) * len(texts) + owners[starts + gap])
            held_by.append(holders[starts])
        pairs, pair_of = np.unique(np.concatenate(found), return_inverse=True)
        first, second, counts = pairs // len(texts), pairs % len(texts), np.concatenate(held_by)
        shared = np.bincount(pair_of, 1 / (counts - 1) ** 2)
        own = np.minimum(weight[first], weight[second]) - np.bincount(pair_of, 1 / counts**2)
        are_copies = (shared >= _LEAST_SHARED) & (shared >= _SHARE_OF_A_COPY * (shared + own))
        yield from zip(first[are_copies].tolist(), second[are_copies].tolist(), strict=True)
