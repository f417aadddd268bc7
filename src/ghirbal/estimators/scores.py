"""Arithmetic on logits and probabilities."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
# Each post's class, as its position among the classes.
Targets = NDArray[np.int64]

_TINY = 1e-300


def softmax(logits: Scores) -> Scores:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Scores = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities


def log_of(probabilities: Scores) -> Scores:
    return np.log(np.maximum(probabilities, _TINY))


def per_class(margins: Scores) -> Scores:
    """Two classes share one margin."""
    return np.hstack([-margins, margins]) / 2 if margins.shape[1] == 1 else margins


def harm_margin(logits: Scores, harmful: tuple[int, ...]) -> Scores:
    """How far the best harmful class is ahead of the best harmless one."""
    margins: Scores = logits[:, list(harmful)].max(axis=1) - np.delete(logits, harmful, axis=1).max(axis=1)
    return margins


def sigmoid(logits: Scores) -> Scores:
    probabilities: Scores = np.exp(-np.logaddexp(0, -logits))
    return probabilities
