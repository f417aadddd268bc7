"""Saliency for the linear model, whose gradient times input is each feature's weight times its value."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.linear.tfidf import Floats, Tfidf
from ghirbal.estimators.scores import Scores
from ghirbal.text import tokenize
from ghirbal.text.packed import pack
from ghirbal.text.steps import Spans


def word_contributions(tfidf: Tfidf, weights: Floats, text: str, target: int) -> tuple[Spans, Scores]:
    """What each word's features add to the class's logit, above the mean of the other classes.

    A feature that several words hold, such as a pair of words, is shared among them.
    """
    words = tokenize(text)
    pairs = [text[first.start : second.end] for first, second in pairwise(words)]
    columns, ends, values = tfidf.rows(pack([text, *(word.text for word in words), *pairs]))
    whole, *parts = np.split(columns, ends[1:-1])
    held = parts[: len(words)]
    for at, pair in enumerate(parts[len(words) :]):
        between = np.setdiff1d(pair, np.concatenate(parts[at : at + 2]))
        held[at : at + 2] = [np.append(own, between) for own in held[at : at + 2]]
    worth = np.zeros(len(weights))
    worth[whole] = values[: ends[1]] * _contrast(weights[whole], target)
    holders = np.bincount(np.concatenate([whole[:0], *held]), minlength=len(worth))
    spans = np.array([(word.start, word.end) for word in words], np.int64).reshape(-1, 2)
    return spans, np.array([np.sum(worth[own] / holders[own]) for own in held])


def _contrast(weights: NDArray[np.floating], target: int) -> NDArray[np.floating]:
    """Two classes share one column, which is for the second."""
    if weights.shape[1] == 1:
        return weights[:, 0] * (1 if target else -1)
    contrast: NDArray[np.floating] = weights[:, target] - np.delete(weights, target, axis=1).mean(axis=1)
    return contrast
