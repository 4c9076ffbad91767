"""Groups texts by topic, samples across the groups, and measures how alike two sets of texts are."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans, ward_tree
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize

Vectors = NDArray[np.float32]
Labels = NDArray[np.intp]

_LONGEST_TEXT = 1500
_DIMENSIONS = 100
_MOST_TOPICS = 40
_LEVEL = 0.02
# Thai, Lao, Myanmar, Khmer, kana and Han, which put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff]){{2,}}")


def word_vectors(texts: Sequence[str]) -> Vectors:
    """Unit vectors from the words that these texts share (latent semantic analysis). It needs no model."""
    words = [_words(text) or ["none"] for text in texts]
    weights = TfidfVectorizer(analyzer=list, sublinear_tf=True, max_features=50_000).fit_transform(words)
    dimensions = min(_DIMENSIONS, max(len(texts) // 4, 8))
    if min(weights.shape) <= dimensions:
        return np.asarray(weights.toarray(), np.float32)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(normalize(TruncatedSVD(dimensions, random_state=0).fit_transform(weights)), np.float32)


def topic_count(texts: int) -> int:
    return min(max(round(math.sqrt(texts)), 1), _MOST_TOPICS)


def group(vectors: Vectors, count: int, seed: int = 0) -> Labels:
    """Each text's topic, numbered from 0 with the largest first. There may be fewer than `count`."""
    with warnings.catch_warnings(action="ignore"):  # That there are fewer different texts than topics.
        labels = KMeans(min(count, len(vectors)), n_init=2, random_state=seed).fit_predict(vectors)
    rank = {label: place for place, (label, _) in enumerate(Counter(labels).most_common())}
    return np.array([rank[label] for label in labels], np.intp)


def keywords(texts: Sequence[str], topics: Sequence[Sequence[int]], count: int = 3) -> list[list[str]]:
    """For each topic, given as its texts' indices, the words that are common in it and rare elsewhere."""
    words = [dict.fromkeys(_words(text)) for text in texts]
    everywhere = Counter(word for own in words for word in own)
    held = (Counter(word for index in members for word in words[index]) for members in topics)
    return [sorted(own, key=lambda word: -(own[word] ** 2) / everywhere[word])[:count] for own in held]


def most_typical(vectors: Vectors, members: Sequence[int]) -> list[int]:
    """The members, nearest to their centre first."""
    own = vectors[list(members)]
    return [members[index] for index in np.argsort(-(own @ own.mean(axis=0)), kind="stable")] if members else []


def varied_sample(vectors: Vectors, favoured: Sequence[bool], size: int) -> list[int]:
    """Topics share the places by the root of their size, so that small ones are heard and large ones still lead.

    Favoured texts take two places in three where the topics have them, and each pick is unlike the earlier ones.
    """
    labels = group(vectors, min(topic_count(len(vectors)), size, size // 2 + 2))
    is_favoured, open_ = np.array(favoured, bool), np.ones(len(vectors), bool)
    sizes, taken = np.bincount(labels), np.zeros(labels.max() + 1, int)
    centres = normalize(np.array([vectors[labels == topic].mean(axis=0) for topic in range(len(sizes))]))
    # Without this pull towards the centre, the oddest texts of a log would be all that is picked.
    typical, nearest = (vectors * centres[labels]).sum(axis=1), np.zeros(len(vectors))
    chosen: list[int] = []
    while len(chosen) < min(size, len(vectors)):
        wanted = open_ & (is_favoured == (3 * is_favoured[chosen].sum() <= 2 * len(chosen)))
        claims = np.sqrt(sizes) / (taken + 1) * (1 + (np.bincount(labels[wanted], minlength=len(sizes)) > 0))
        topic = int(np.argmax(np.where(taken < sizes, np.where(taken, claims, np.inf), 0)))
        members = open_ & (labels == topic)
        preferred = members & wanted
        pick = int(np.argmax(np.where(preferred if preferred.any() else members, typical - 2 * nearest, -np.inf)))
        chosen.append(pick)
        open_[pick], taken[topic], nearest = False, taken[topic] + 1, np.maximum(nearest, vectors @ vectors[pick])
    return chosen


def nearest_to(vectors: Vectors, index: int, count: int) -> list[int]:
    return [int(other) for other in np.argsort(-(vectors @ vectors[index]), kind="stable") if other != index][:count]


@dataclass(frozen=True)
class Overlap:
    score: float
    best: float
    """What two samples of these sizes from one source score, which is under 1."""
    lacking: list[list[int]]
    """Topics of which the second set has under a third of its share; the surest first. Each lists its texts."""
    surplus: list[list[int]]


def overlap(first: Vectors, second: Vectors) -> Overlap:
    """MAUVE (Pillutla et al., 2021), averaged over five groupings of both sets together."""
    both, split = np.concatenate([first, second]), len(first)
    # About five texts of the smaller set to a topic, or chance would empty most.
    count = min(topic_count(len(both)), max(min(len(first), len(second)) // 4, 2))
    groupings = [group(both, count, seed) for seed in range(5)]
    shuffler = np.random.default_rng(0)
    score = np.mean([_mauve(labels, split) for labels in groupings])
    best = np.mean([_mauve(shuffler.permutation(labels), split) for labels in groupings for _ in range(20)])
    # Every branch of a tree is tried as a topic, since a gap may be a narrow subject or a whole field.
    branches = [[index] for index in range(len(both))]
    for left, right in ward_tree(both)[0]:
        branches.append(branches[left] + branches[right])
    is_second = np.arange(len(both)) >= split
    return Overlap(float(score), float(best), _short(branches, is_second), _short(branches, ~is_second))


def _counts(labels: Labels, split: int) -> tuple[Labels, Labels]:
    topics = labels.max() + 1
    return np.bincount(labels[:split], minlength=topics), np.bincount(labels[split:], minlength=topics)


def _short(branches: list[list[int]], is_ours: NDArray[np.bool_]) -> list[list[int]]:
    ours, theirs = int(is_ours.sum()), int((~is_ours).sum())
    # More texts give more branches, and so more that look short by chance.
    level = _LEVEL * min(1, 800 / len(is_ours))
    doubtful = []
    for branch in branches:
        own = int(is_ours[branch].sum())
        if (
            3 * own / ours < (len(branch) - own) / theirs
            and (chance := _so_few(own, len(branch), ours, theirs)) < level
        ):
            doubtful.append((chance, branch))
    short: list[list[int]] = []
    named = np.zeros(len(is_ours), bool)
    for _, branch in sorted(doubtful):
        if not named[branch].any():
            short.append(branch)
            named[branch] = True
    return short


@lru_cache(maxsize=4096)
def _so_few(found: int, topic: int, ours: int, theirs: int) -> float:
    """The chance that at most `found` of a topic's texts are ours, if the sets are alike (Fisher's exact test)."""
    ways = sum(math.comb(ours, own) * math.comb(theirs, topic - own) for own in range(found + 1))
    return ways / math.comb(ours + theirs, topic)


def _mauve(labels: Labels, split: int, scaling: float = 5) -> float:
    """The area under the divergence curve of the two sets' histograms."""
    p, q = (counts / counts.sum() for counts in _counts(labels, split))
    weights = np.linspace(1e-6, 1 - 1e-6, 50)[:, None]
    mixtures = weights * p + (1 - weights) * q

    def closeness(shares: NDArray[np.float64]) -> NDArray[np.float64]:
        held = shares > 0
        return np.asarray(np.exp(-scaling * (shares[held] * np.log(shares[held] / mixtures[:, held])).sum(axis=1)))

    return float(np.trapezoid([1, *closeness(q), 0], [0, *closeness(p), 1]))


def _words(text: str) -> list[str]:
    words: list[str] = []
    for match in _WORD.finditer(text[:_LONGEST_TEXT].casefold()):
        if run := match[1]:
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
        elif match[0] not in ENGLISH_STOP_WORDS:
            words.append(match[0])
    return words
