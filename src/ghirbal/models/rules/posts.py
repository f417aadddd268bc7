"""A chunk of posts cut into words once, for every list that is looked for in it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel
from ghirbal.models.rules.ordinary import NORMALIZE, valid_table
from ghirbal.text.characters import DIGIT, EMOJI, LATIN, kinds
from ghirbal.text.hashing import ABSENT, Hashes, column_of
from ghirbal.text.matching.words import BLANK, LONGEST_STRETCH, POST_START, SYMBOLS, Bytes, Words, cut, key_of
from ghirbal.text.packed import decode, pack
from ghirbal.text.steps import Aligned, Mask


class Posts:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.normalised = texts, NORMALIZE.apply(pack(texts))
        self.words, self._joined = cut(self.normalised), decode(self.normalised.characters)
        # Only doubtful words are searched for disguises, which is slow.
        self.doubtful, self._latin = np.zeros((2, len(self.words.gaps)), np.bool_)
        _mark(self.words, valid_table(), kinds(), self.doubtful, self._latin)
        self._aligned: dict[int, Aligned] = {}

    def text(self, first: int, last: int) -> str:
        """From one word to another, normalised."""
        return self._joined[self.words.spans[first, 0] : self.words.spans[last, 1]].lower()

    def place(self, first: int, last: int) -> tuple[int, int, int]:
        """The post that has these words, and their start and end in its raw text."""
        post = int(self.words.posts.searchsorted(first, "right")) - 1
        if post not in self._aligned:
            self._aligned[post] = NORMALIZE.align(self.texts[post])
        spans, offset = self.words.spans, self.normalised.offsets[post]
        return post, *self._aligned[post].source_of(spans[first, 0] - offset, spans[last, 1] - offset)

    def spelt_out(self, first: int, last: int) -> tuple[int, int]:
        """A match of lone letters, with the lone letters around it that are parted in the same way."""
        bounds, gaps, start, end = self.words.bounds, self.words.gaps, first, last
        if last == first or bounds[last + 1] - bounds[first] != last - first + 1:
            return first, last

        def joins(word: int, gap: int) -> bool:
            return bool(gaps[gap] == gaps[last] and bounds[word + 1] - bounds[word] == 1 and self.doubtful[word])

        while start > max(first - LONGEST_STRETCH, 0) and joins(start - 1, start):
            start -= 1
        while end + 1 < min(last + LONGEST_STRETCH, len(gaps)) and joins(end + 1, end + 1):
            end += 1
        return start, end

    @cached_property
    def latin_runs(self) -> list[tuple[int, list[str]]]:
        """The first word of each row of words in Latin letters, and those words."""
        runs: list[tuple[int, list[str]]] = []
        chosen = np.flatnonzero(self._latin)
        goes_on = (np.diff(chosen, prepend=-2) == 1) & (self.words.gaps[chosen] != POST_START)
        for word, (start, end), joins in zip(
            chosen.tolist(), self.words.spans[chosen].tolist(), goes_on.tolist(), strict=True
        ):
            if not joins:
                runs.append((word, []))
            runs[-1][1].append(self._joined[start:end].lower())
        return runs


@kernel
def _mark(words: Words, valid: Hashes, kind: Bytes, doubtful: Mask, latin: NDArray[np.bool_]) -> None:
    """A lone letter is doubtful beside another, beside a doubtful word, or with no space around it."""
    lone = np.zeros(len(doubtful), np.bool_)
    for word in range(len(doubtful)):
        start, end = words.bounds[word], words.bounds[word + 1]
        if column_of(key_of(words.sums, start, end), valid) != ABSENT:
            latin[word] = kind[words.letters[start]] == LATIN
            continue
        highest = 0
        for at in range(start, end):
            highest = max(highest, int(kind[words.letters[at]]))
        latin[word], lone[word] = highest == LATIN, end - start == 1 and highest != EMOJI
        doubtful[word] = highest > DIGIT and end - start > 1
    strange = doubtful.copy()
    for word in range(1, len(doubtful)):
        gap = words.gaps[word]
        if gap != POST_START and (lone[word] or lone[word - 1]):
            together = (lone[word] and lone[word - 1]) or strange[word] or strange[word - 1]
            if gap == SYMBOLS or (together and gap >= BLANK):
                doubtful[word] |= lone[word]
                doubtful[word - 1] |= lone[word - 1]
