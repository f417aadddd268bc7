"""Choosing the unlabelled posts that a model would learn most from."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ghirbal.data import near_repeat_groups
from ghirbal.estimators.scores import Scores
from ghirbal.text import normalize

# Variety is sought among this many of the most doubtful posts for each one wanted.
_CANDIDATES = 10
# Posts at least this alike are near-repeats.
_REPEAT = 0.7
_COMPARED_CHARACTERS = 1000


def doubts_of(probabilities: Scores) -> Scores:
    """From 0 to 1: how close each post's second class is to its first."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    doubts: Scores = 1 - (first - second)
    return doubts


def varied_picks(texts: Sequence[str], doubts: Scores, count: int, done: Sequence[str], seed: int) -> list[int]:
    """Positions of doubtful posts that are unlike each other, and repeat none that is `done`. The best come first."""
    groups = near_repeat_groups([*texts, *done])
    ranked = np.lexsort((np.random.default_rng(seed).random(len(texts)), -doubts))
    ranked = ranked[~np.isin(groups[ranked], groups[len(texts) :])]
    ranked = ranked[np.sort(np.unique(groups[ranked], return_index=True)[1])]
    size = count * _CANDIDATES
    while True:
        picked = _greedy([texts[row] for row in ranked[:size]], doubts[ranked[:size]], count)
        # A flood of one message may fill the candidates.
        if len(picked) == count or size >= len(ranked):
            return [int(ranked[at]) for at in picked]
        size *= 4


def _greedy(texts: list[str], doubts: Scores, count: int) -> list[int]:
    """Each pick lowers the worth of the posts that are like it."""
    if not texts:
        return []
    # The mark gives features to a post of which cleaning leaves nothing.
    cleaned = [text or "∅" for text in normalize([text[:_COMPARED_CHARACTERS] for text in texts])]
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), binary=True).fit_transform(cleaned)
    by_feature, closest, picked = vectors.T.tocsr(), np.zeros(len(texts)), list[int]()
    while len(picked) < count and (closest < _REPEAT).any():
        picked.append(best := int(np.where(closest < _REPEAT, doubts * (1 - closest), -1).argmax()))
        closest = np.maximum(closest, (vectors[best] @ by_feature).toarray()[0])
        closest[best] = 1
    return picked
