"""From normalised posts to the rows of the embedding table that each word sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.chars.features import AS_COMMON, AS_ENTRY, AS_WRITTEN, BAGS, Evidence, hash_words
from ghirbal.jit import kernel
from ghirbal.text.hashing import ABSENT, Hashes, Vocabulary, column_of
from ghirbal.text.matching.known import Known
from ghirbal.text.matching.matcher import Matcher
from ghirbal.text.matching.words import Bytes, Words, cut, text_keys
from ghirbal.text.normalizer import Normalize
from ghirbal.text.packed import Offsets, Packed, pack

Columns = NDArray[np.int32]


class Bags(NamedTuple):
    """Bag `i` sums the rows `columns[ends[i]:ends[i + 1]]`, and post `p` has the bags from `posts[p]`."""

    columns: Columns
    ends: Offsets
    posts: Offsets

    def without_empty_words(self) -> Bags:
        kept = (np.diff(self.ends)[::BAGS] > 0).repeat(BAGS)
        return Bags(self.columns, self.ends[np.append(True, kept)], np.append(0, kept.cumsum())[self.posts])

    def choices(self) -> tuple[Offsets, NDArray[np.float32]]:
        """The words that have more than one reading, and for each bag of theirs 0, or far below if it is no reading."""
        empty = np.diff(self.ends).reshape(-1, BAGS) == 0
        empty[:, AS_WRITTEN] = False
        words = np.flatnonzero(~(empty[:, AS_ENTRY] & empty[:, AS_COMMON]))
        return words, np.float32(-1e4) * empty[words]

    @classmethod
    def joined(cls, parts: Sequence[Bags]) -> Bags:
        def offsets(each: list[Offsets]) -> Offsets:
            return np.concatenate([[0], *map(np.diff, each)]).cumsum()

        columns, ends, posts = map(list, zip(*parts, strict=True))
        return cls(np.concatenate(columns), offsets(ends), offsets(posts))


@dataclass(frozen=True, eq=False)
class WordLists:
    """Known words, the commonest first; and entries to look for in disguise too, each with its group and worth."""

    known_words: Sequence[str]
    entries: Sequence[str]
    groups: Bytes
    worth: NDArray[np.float32]
    costs: Bytes

    @cached_property
    def known(self) -> Known:
        return Known(self.known_words)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.entries, self.worth, self.costs)

    @cached_property
    def _entries(self) -> tuple[Words, Hashes]:
        words = cut(Normalize().apply(pack(self.entries)))
        return words, text_keys(words)

    def evidence(self, words: Words) -> Evidence:
        ranks, doubtful = self.known.ranks(words)
        return Evidence(
            ranks, doubtful, self.matcher.find(words, doubtful), self.known.listed, *self._entries, self.groups
        )


@dataclass(frozen=True, eq=False)
class Reader:
    lists: WordLists
    vocabulary: Vocabulary

    def __call__(self, texts: Packed, guessing: bool = True) -> Bags:
        words = cut(texts)
        return self.bags(words, self.lists.evidence(words), guessing)

    def bags(self, words: Words, evidence: Evidence, guessing: bool) -> Bags:
        hashes, ends = hash_words(words, evidence, guessing)
        return Bags(_columns(hashes, ends, self.vocabulary.slots), ends, BAGS * words.posts)


@kernel
def _columns(hashes: Hashes, ends: Offsets, slots: Hashes) -> Columns:
    """Leaves out the features that have no column, and updates `ends`."""
    columns, count, start = np.empty(len(hashes), np.int32), 0, 0
    for word in range(1, len(ends)):
        for hashed in hashes[start : ends[word]]:
            columns[count] = column_of(hashed, slots)
            count += columns[count] != ABSENT
        start, ends[word] = ends[word], count
    return columns[:count].copy()


def gathered(
    bags: Bags, posts: Offsets, naming: NDArray[np.bool_], word_dropout: float, dropout: float, rng: np.random.Generator
) -> Bags:
    """Some of the posts, less some features: by chance, all that name a word, or any one of them."""
    starts, ends = bags.posts[posts], bags.posts[posts + 1]
    kept_posts = np.append(0, (ends - starts).cumsum())
    draws = rng.random((bags.ends[ends] - bags.ends[starts]).sum() + kept_posts[-1], np.float32)
    kept = Bags(np.empty(len(draws), np.int32), np.zeros(kept_posts[-1] + 1, np.int64), kept_posts)
    _gather(bags, starts, ends, naming, word_dropout, dropout, draws, kept)
    return kept._replace(columns=kept.columns[: kept.ends[-1]])


@kernel
def _gather(
    bags: Bags, starts: Offsets, ends: Offsets, naming: NDArray[np.bool_], word_dropout: float, dropout: float,
    draws: NDArray[np.float32], kept: Bags,
) -> None:  # fmt: skip
    count = words = drawn = 0
    for post in range(len(starts)):
        for word in range(starts[post], ends[post]):
            chance = 1.0 if draws[drawn] < word_dropout else dropout
            for column in bags.columns[bags.ends[word] : bags.ends[word + 1]]:
                drawn += 1
                kept.columns[count] = column
                count += not naming[column] or draws[drawn] >= chance
            words, drawn = words + 1, drawn + 1
            kept.ends[words] = count
