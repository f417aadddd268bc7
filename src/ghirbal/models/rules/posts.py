"""A chunk of posts cut into words once, for every list that is looked for in it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ghirbal.models.rules.ordinary import NORMALIZE
from ghirbal.models.rules.sieve import LONE, sort_words
from ghirbal.text.matching.words import LONGEST_STRETCH, POST_START, Words, cut
from ghirbal.text.packed import decode, gather, pack
from ghirbal.text.steps import Mask

# A post, and a start and an end in its raw text.
Place = tuple[int, int, int]


class Posts:
    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self._written = texts, pack(texts)
        self.normalised = NORMALIZE.apply(self._written)
        self.words, self._joined = cut(self.normalised), decode(self.normalised.characters)
        self.sorts, self._latin = sort_words(self.words)

    def text(self, first: int, last: int) -> str:
        """From one word to another, normalised."""
        return self._joined[self.words.spans[first, 0] : self.words.spans[last, 1]].lower()

    def only(self, kept: Mask) -> Words:
        """Each row of kept words as a post of its own."""
        chosen = np.flatnonzero(kept)
        opens = (np.diff(chosen, prepend=-2) > 1) | (self.words.gaps[chosen] == POST_START)
        starts, ends = self.words.spans[chosen[opens], 0], self.words.spans[chosen[np.roll(opens, -1)], 1]
        return cut(gather(self.normalised.characters, starts, ends))

    def places(self, stretches: Sequence[tuple[int, int]]) -> list[Place]:
        """Where the words from each first to its last stand in the raw text."""
        if not stretches:
            return []
        firsts, lasts = np.array(stretches).T
        rows, owners = np.unique(self.words.posts.searchsorted(firsts, "right") - 1, return_inverse=True)
        spans, offsets = NORMALIZE.align_all(self._written.take(rows))
        shift = (offsets[:-1] - self.normalised.offsets[rows])[owners]
        starts, ends = spans[self.words.spans[firsts, 0] + shift, 0], spans[self.words.spans[lasts, 1] - 1 + shift, 1]
        return list(zip(rows[owners].tolist(), starts.tolist(), ends.tolist(), strict=True))

    def spelt_out(self, first: int, last: int) -> tuple[int, int]:
        """A match of lone letters, with the lone letters around it that are parted in the same way."""
        bounds, gaps, start, end = self.words.bounds, self.words.gaps, first, last
        if last == first or bounds[last + 1] - bounds[first] != last - first + 1:
            return first, last

        def joins(word: int, gap: int) -> bool:
            return bool(gaps[gap] == gaps[last] and self.sorts[word] == LONE)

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
