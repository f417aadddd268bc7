"""Measures of a vector set. Each says how much of its list the set knew, since unknown words are left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.stats import spearmanr
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from ghirbal.errors import InputError
from ghirbal.text.characters import EMOJI, kinds
from ghirbal.text.packed import chunks, pack
from ghirbal.vectors.lexicon import split
from ghirbal.vectors.nearest import unit
from ghirbal.vectors.vectors import Vectors
from ghirbal.vectors.word_lists import Analogy, Groups, Pair

# As in gensim, an analogy is answered among the commonest words.
ANALOGY_WORDS = 300_000
MIN_PAIRS = 10
MAX_MAPPED_WORDS = 500
_ANALOGIES_AT_ONCE = 128


@dataclass(frozen=True)
class Score:
    """`value` is None when the set knows too little of the list."""

    value: float | None
    known: int
    asked: int


@dataclass(frozen=True)
class Coverage:
    """The shares of a data set's tokens, and of its distinct tokens, that have a vector."""

    tokens: float
    distinct: float


@dataclass(frozen=True)
class Point:
    word: str
    kind: str
    x: float
    y: float


@dataclass(frozen=True)
class WordMap:
    """The silhouette runs from -1 to 1, and is taken on the vectors themselves, not on the flat map."""

    silhouette: Score
    points: list[Point]
    unknown: list[str]


def word_similarity(vectors: Vectors, pairs: Sequence[Pair]) -> Score:
    """Spearman's correlation between cosines and the given scores."""
    known = [(vectors.similarity(a, b), score) for a, b, score in pairs if a in vectors and b in vectors]
    varied = len(known) >= MIN_PAIRS and np.ptp(known, axis=0).all()
    return Score(float(spearmanr(known).statistic) if varied else None, len(known), len(pairs))


def analogy_accuracy(vectors: Vectors, analogies: Sequence[Analogy]) -> Score:
    """How often the nearest word to `b - a + c`, other than those three, is `d`."""
    find = cache(vectors.vocabulary.find)
    found = [rows for analogy in analogies if None not in (rows := list(map(find, analogy)))]
    known = np.array(found, np.int64).reshape(-1, 4)
    known = known[known.max(axis=1) < ANALOGY_WORDS]
    directions, right = unit(vectors.matrix[:ANALOGY_WORDS]), 0
    for part in np.array_split(known, len(known) // _ANALOGIES_AT_ONCE + 1):
        a, b, c, d = part.T
        cosines = (directions[b] - directions[a] + directions[c]) @ directions.T
        np.put_along_axis(cosines, part[:, :3], -np.inf, axis=1)
        right += int(np.sum(cosines.argmax(axis=1) == d))
    return Score(right / len(known) if len(known) else None, len(known), len(analogies))


def coverage(vectors: Vectors, batches: Iterable[Sequence[str]]) -> Coverage:
    tokens = covered = 0
    seen: dict[int, bool] = {}
    for chunk in (chunk for batch in batches for chunk in chunks(batch)):
        hashes = split(vectors.vocabulary.tokenized(pack(chunk))).hashes
        known = vectors.vocabulary.lexicon.find(hashes) >= 0
        tokens, covered = tokens + len(known), covered + int(known.sum())
        seen.update(zip(hashes.tolist(), known.tolist(), strict=True))
    return Coverage(covered / max(tokens, 1), sum(seen.values()) / max(len(seen), 1))


def emoji_count(vectors: Vectors) -> int:
    first_characters = pack([word[0] for word in vectors.words]).characters
    return int(np.sum(kinds()[first_characters] == EMOJI))


def word_map(vectors: Vectors, groups: Groups) -> WordMap:
    """The known words laid flat by t-SNE, and how well their kinds cluster."""
    asked = [(word, kind) for kind, words in groups.items() for word in words]
    if len(asked) > MAX_MAPPED_WORDS:
        raise InputError(f"A map holds up to {MAX_MAPPED_WORDS} words, and {len(asked):,} were given.")
    known = [(word, kind) for word, kind in asked if word in vectors]
    unknown = [word for word, _ in asked if word not in vectors]
    labels = [kind for _, kind in known]
    if not 1 < len(set(labels)) < len(known) or vectors.dim < 2:
        return WordMap(Score(None, len(known), len(asked)), [], unknown)
    directions = unit(np.stack([vectors[word] for word, _ in known]))
    silhouette = float(silhouette_score(directions, labels, metric="cosine"))
    layout = TSNE(
        perplexity=min(12, (len(known) - 1) / 2), metric="cosine", method="exact", init="random", random_state=0
    )
    places = layout.fit_transform(directions).tolist()
    points = [Point(word, kind, x, y) for (word, kind), (x, y) in zip(known, places, strict=True)]
    return WordMap(Score(silhouette, len(known), len(asked)), points, unknown)
