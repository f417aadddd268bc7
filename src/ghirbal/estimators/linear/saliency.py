"""Saliency for the linear model, whose gradient times input is each feature's weight times its value."""

from itertools import pairwise

import numpy as np
from ghirbal.estimators.scores import Scores
from numpy.typing import NDArray

from ghirbal.estimators.linear.estimator import Linear
from ghirbal.explainers.words import Span, spans_of
from ghirbal.text import tokenize
from ghirbal.text.packed import pack


def gradient_weights(model: Linear, text: str, target: int) -> tuple[list[Span], Scores]:
    """What each word's features add to the class's logit, above the mean of the other classes.

    A feature that several words hold, such as a pair of words, is shared among them.
    """
    words = tokenize(text)
    pairs = [text[first.start : second.end] for first, second in pairwise(words)]
    columns, ends, values = model.tfidf_.rows(pack([text, *(word.text for word in words), *pairs]))
    whole, *parts = np.split(columns, ends[1:-1])
    held = parts[: len(words)]
    for at, pair in enumerate(parts[len(words) :]):
        between = np.setdiff1d(pair, np.concatenate(parts[at : at + 2]))
        held[at : at + 2] = [np.append(own, between) for own in held[at : at + 2]]
    worth = np.zeros(len(model.weights_))
    worth[whole] = values[: ends[1]] * _contrast(model.weights_[whole], target) * model.policy_.scale
    holders = np.bincount(np.concatenate([whole[:0], *held]), minlength=len(worth))
    return spans_of(words), np.array([np.sum(worth[own] / holders[own]) for own in held])


def _contrast(weights: NDArray[np.floating], target: int) -> NDArray[np.floating]:
    """Two classes share one column, which is for the second."""
    if weights.shape[1] == 1:
        return weights[:, 0] * (1 if target else -1)
    contrast: NDArray[np.floating] = weights[:, target] - np.delete(weights, target, axis=1).mean(axis=1)
    return contrast
