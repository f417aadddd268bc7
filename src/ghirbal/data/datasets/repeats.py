"""Grouping posts that are copies of one another, so that no copy tests what another has taught."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import normalize

# What changes when a post is passed on: links, mentions, and the marks that data sets put in their place.
_INCIDENTAL = re.compile(r"https?:\S*|www\.\S+|@[\w.]*|<lf>|\[(?:رابط|مستخدم)\]")
_INCIDENTAL_WORDS = frozenset({"rt", "via", "url", "user"})
_WORD = re.compile(r"[^\W_]+")

# Each post is compared with a few others for each phrase, which keeps the time linear.
_COMPARED_PER_PHRASE = 8
# Similarity is not transitive: without a cap, small changes could chain a whole file into one group.
_LARGEST_SHARE = 0.05
_ALWAYS_ALLOWED = 4


def near_repeat_groups(texts: Sequence[str]) -> NDArray[np.int64]:
    """A group number from 0 for each text. The numbers do not depend on the order of the texts."""
    skeletons = _skeletons(texts)
    distinct = sorted(set(skeletons))
    groups = _Groups(len(distinct), max(_ALWAYS_ALLOWED, int(len(distinct) * _LARGEST_SHARE)))
    for first, second in _similar_pairs(distinct):
        groups.join(first, second)
    roots = {skeleton: groups.root(number) for number, skeleton in enumerate(distinct)}
    return np.unique([roots[skeleton] for skeleton in skeletons], return_inverse=True)[1].astype(np.int64)


def _skeletons(texts: Sequence[str]) -> list[str]:
    """Each post's words alone; a post with no words stands for itself."""
    bare = normalize([_INCIDENTAL.sub(" ", text.lower()) for text in texts])
    words = (_WORD.findall(text) for text in bare)
    return [
        " ".join(filterfalse(_INCIDENTAL_WORDS.__contains__, own)) or text.strip()
        for own, text in zip(words, bare, strict=True)
    ]


def _similar_pairs(skeletons: list[str]) -> Iterator[tuple[int, int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for number, skeleton in enumerate(skeletons):
        words = skeleton.split()
        candidates: set[int] = set()
        for phrase in _phrases(words):
            candidates.update(holders[phrase][-_COMPARED_PER_PHRASE:])
            holders[phrase].append(number)
        if candidates:
            own = set(words)
            yield from ((other, number) for other in sorted(candidates) if _alike(own, set(skeletons[other].split())))


def _phrases(words: list[str]) -> set[str]:
    """Phrases of which a copy keeps at least one: the start, the end, and one that does not depend on position."""
    if len(words) < 3:
        return set()
    length = 2 if len(words) < 6 else 3
    anchor = words.index(max(words, key=len))
    chosen = (words[:length], words[-length:], words[:3], words[:5], words[anchor : anchor + 2])
    return set(map(" ".join, chosen))


def _alike(first: set[str], second: set[str]) -> bool:
    """Nearly the same words, or one is the other cut short."""
    shared, (fewer, more) = len(first & second), sorted((len(first), len(second)))
    return shared >= max(3, 0.75 * more) or shared >= max(5, 0.8 * fewer, 0.25 * more)


class _Groups:
    """Disjoint sets with a largest size."""

    def __init__(self, count: int, largest: int) -> None:
        self._parents, self._sizes, self._largest = list(range(count)), [1] * count, largest

    def root(self, member: int) -> int:
        while (parent := self._parents[member]) != member:
            self._parents[member] = self._parents[parent]
            member = parent
        return member

    def join(self, first: int, second: int) -> None:
        first, second = self.root(first), self.root(second)
        if first != second and self._sizes[first] + self._sizes[second] <= self._largest:
            self._parents[second] = first
            self._sizes[first] += self._sizes[second]
