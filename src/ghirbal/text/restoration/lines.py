"""Searching many posts at once with regular expressions, within a bound on the matches in each."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from ghirbal.text.packed import Offsets, Packed, decode
from ghirbal.text.steps import Mask

# Each match or change gets a closer look in Python, which costs as much as scoring 50 characters does.
_LOOKS_A_POST, _CHARACTERS_A_LOOK = 150, 80


def _most_looks(texts: Packed) -> Offsets:
    """How many matches or changes each post may have."""
    looks: Offsets = _LOOKS_A_POST + np.diff(texts.offsets) // _CHARACTERS_A_LOOK
    return looks


def beyond_bound(texts: Packed, starts: Offsets, counted: Mask) -> Mask:
    """Which of the counted places, given in order, come after their post has had its looks."""
    posts, so_far = texts.offsets.searchsorted(starts, "right") - 1, counted.cumsum()
    before_post = (so_far - counted)[posts.searchsorted(posts)]
    beyond: Mask = counted & (so_far - before_post > _most_looks(texts)[posts])
    return beyond


class Lines:
    """Normalised texts, which hold no line break, as one string."""

    def __init__(self, texts: Packed) -> None:
        starts = texts.offsets + np.arange(len(texts.offsets))
        is_text = np.ones(starts[-1] + 1, bool)
        is_text[starts] = False
        joined = np.full(len(is_text), ord("\n"), np.uint32)
        joined[is_text] = texts.characters
        self._joined, self._starts, self._most = decode(joined), starts.tolist(), _most_looks(texts).tolist()
        # The posts whose later matches were passed over.
        self.unfinished = np.zeros(len(self._most), bool)

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match, with where it starts among the packed characters."""
        at = line = looks = 0
        while found := pattern.search(self._joined, at):
            if found.start() >= self._starts[line]:
                line = bisect_right(self._starts, found.start())
                looks = self._most[line - 1]
            if looks == 0:
                self.unfinished[line - 1], at = True, self._starts[line]
                continue
            yield found.start() - line, found
            at, looks = found.end(), looks - 1
