"""Posts as TF-IDF vectors over n-grams: as a matrix for training, and multiplied straight into weights for scoring."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.linear.ngrams import hash_posts
from ghirbal.estimators.privacy import FEWEST_POSTS, by_source
from ghirbal.estimators.scores import Scores
from ghirbal.jit import kernel
from ghirbal.text.hashing import ABSENT, Hashes, Vocabulary, column_of
from ghirbal.text.packed import Offsets, Packed, chunks, pack

Columns = NDArray[np.uint32]
Floats = NDArray[np.float32]

MAX_FEATURES = 1_000_000


@kernel
def _distinct_columns(hashes: Hashes, ends: Offsets, slots: Hashes, columns: Columns, seen: NDArray[np.uint8]) -> None:
    """Write the known features of each post, once each. Updates `ends`, and leaves `seen` clear."""
    size = start = 0
    for post in range(1, len(ends)):
        first = size
        for at in range(start, ends[post]):
            columns[at] = column_of(hashes[at], slots)
        seen[ABSENT] = 1
        for at in range(start, ends[post]):
            column = columns[at]
            columns[size] = column
            size += 1 - seen[column]
            seen[column] = 1
        for at in range(first, size):
            seen[columns[at]] = 0
        start, ends[post] = ends[post], size


@kernel
def _unit_values(columns: Columns, ends: Offsets, signed_idf: Floats, values: Floats) -> None:
    """Scale each post's character features, and its word features (negative in `signed_idf`), to length 1."""
    for post in range(1, len(ends)):
        characters = words = 1e-12
        for at in range(ends[post - 1], ends[post]):
            values[at] = idf = signed_idf[columns[at]]
            characters += max(idf, 0) ** 2
            words += min(idf, 0) ** 2
        character_scale, word_scale = characters**-0.5, -(words**-0.5)
        for at in range(ends[post - 1], ends[post]):
            values[at] *= character_scale if values[at] > 0 else word_scale


@kernel
def _multiply(columns: Columns, ends: Offsets, values: Floats, weights: Floats, products: Scores) -> None:
    for post in range(len(ends) - 1):
        for output in range(weights.shape[1]):
            total = 0.0
            for at in range(ends[post], ends[post + 1]):
                total += values[at] * weights[columns[at], output]
            products[post, output] = total


def _columns(texts: Packed, vocabulary: Vocabulary, squeeze: bool) -> tuple[Columns, Offsets]:
    hashes, ends = hash_posts(texts, squeeze)
    columns = np.empty(len(hashes), np.uint32)
    _distinct_columns(hashes, ends, vocabulary.slots, columns, np.zeros(len(vocabulary.hashes) + 1, np.uint8))
    return columns[: ends[-1]], ends


def _frequent(texts: Sequence[str], squeeze: bool) -> Hashes:
    """The n-grams that occur often enough to be in several posts, commonest first."""
    parts = [np.unique(hash_posts(pack(chunk), squeeze)[0], return_counts=True) for chunk in chunks(texts)]
    hashes, places = np.unique(np.concatenate([part[0] for part in parts]), return_inverse=True)
    counts = np.bincount(places, np.concatenate([part[1] for part in parts]))
    frequent: Hashes = hashes[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= FEWEST_POSTS)]]
    return frequent


def _holders(texts: Sequence[str], vocabulary: Vocabulary, squeeze: bool) -> Scores:
    """How many of the texts hold each column."""
    counts = np.zeros(len(vocabulary.hashes) + 1)
    for chunk in chunks(texts):
        counts += np.bincount(_columns(pack(chunk), vocabulary, squeeze)[0], minlength=len(counts))
    return counts


class Rows(NamedTuple):
    """A sparse matrix, without SciPy."""

    columns: Columns
    ends: Offsets
    values: Floats

    def times(self, weights: Floats) -> Scores:
        products = np.empty((len(self.ends) - 1, weights.shape[1]))
        _multiply(*self, weights, products)
        return products


class Tfidf(NamedTuple):
    vocabulary: Vocabulary
    signed_idf: Floats
    # Whether a doubled Arabic letter counts as one.
    squeeze: bool

    @classmethod
    def fit(cls, texts: Sequence[str], sources: Iterable[int], squeeze: bool) -> Tfidf:
        """Keep the n-grams that several different posts hold. Texts with one source count as one post."""
        wordings = by_source(texts, sources)
        hashes = _frequent(list(chain.from_iterable(wordings)), squeeze)
        candidates = Vocabulary.of(hashes)
        holders = _holders([" ".join(post) for post in wordings], candidates, squeeze)[1:]
        vocabulary = Vocabulary.of(hashes[holders >= FEWEST_POSTS][:MAX_FEATURES])
        idf = np.log((1 + len(texts)) / (1 + _holders(texts, vocabulary, squeeze))) + 1
        return cls(vocabulary, np.where(vocabulary.is_word(), -idf, idf).astype(np.float32), squeeze)

    def matrix(self, texts: Sequence[str]) -> Rows:
        """`rows` for any number of texts."""
        parts = (self.rows(pack(chunk)) for chunk in chunks(texts))
        # A part's columns are a view of a larger array, which the copy lets go.
        columns, ends, values = zip(*((part.columns.copy(), part.ends, part.values) for part in parts), strict=True)
        sizes = np.concatenate([[0], *map(np.diff, ends)])
        return Rows(np.concatenate(columns), sizes.cumsum(), np.concatenate(values))

    def rows(self, texts: Packed) -> Rows:
        columns, ends = _columns(texts, self.vocabulary, self.squeeze)
        values = np.empty(len(columns), np.float32)
        _unit_values(columns, ends, self.signed_idf, values)
        return Rows(columns, ends, values)

    def typical_sizes(self, posts: Sequence[str]) -> Floats:
        """The value that each feature has in a typical one of these posts."""
        columns, _, values = self.rows(pack(posts))
        shares, of_words = values / np.abs(self.signed_idf[columns]), self.signed_idf[columns] < 0
        characters, words = (np.median(part) if len(part) else 0 for part in (shares[~of_words], shares[of_words]))
        return (np.where(self.signed_idf > 0, characters, -words) * self.signed_idf).astype(np.float32)

    def rows_of_size(self, words: Packed, sizes: Floats) -> Rows:
        columns, ends = _columns(words, self.vocabulary, self.squeeze)
        return Rows(columns, ends, sizes[columns])
