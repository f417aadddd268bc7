"""Macro-F1, and how sure a difference in it or in accuracy is when two models label the same posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.metrics import RESAMPLES, interval_of
from ghirbal.evaluation.rates import Interval


@dataclass(frozen=True)
class Difference:
    """From -1 to 1. The interval comes from resampling posts, the same ones for both models."""

    value: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        return not self.interval[0] <= 0 <= self.interval[1]


def macro_f1(targets: Targets, chosen: Targets) -> float:
    return float(_macro_f1(np.ones((1, len(targets))), targets, chosen)[0])


def difference(labels: ArrayLike, before: ArrayLike, after: ArrayLike, seed: int) -> Difference:
    numbered = np.unique(np.stack([labels, before, after]), return_inverse=True)[1].reshape(3, -1)
    (true, first, second), counts = np.unique(numbered, axis=1, return_counts=True)
    return _resampled(counts, lambda draws: _macro_f1(draws, true, second) - _macro_f1(draws, true, first), seed)


def accuracy_gain(before: Sequence[bool], after: Sequence[bool], seed: int) -> Difference:
    """From whether each post is right."""
    changes, counts = np.unique(np.array(after, int) - np.array(before, int), return_counts=True)
    return _resampled(counts, lambda draws: draws @ changes / len(before), seed)


def _resampled(counts: Targets, gains_of: Callable[[Scores], Scores], seed: int) -> Difference:
    """`counts` are of the kinds of post, and `gains_of` gives a gain for each row of such counts."""
    draws = np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    gains = gains_of(np.vstack([counts, draws]))
    return Difference(float(gains[0]), interval_of(gains) or (0.0, 0.0))


def _macro_f1(counts: Scores, true: Targets, chosen: Targets) -> Scores:
    """For each row of counts, which says how often each pair of a true and a chosen class occurs."""
    classes = np.union1d(true, chosen)
    is_true, is_chosen = true[:, None] == classes, chosen[:, None] == classes
    sizes = counts @ (is_true.astype(float) + is_chosen)
    scores: Scores = (2 * counts @ (is_true & is_chosen) / np.maximum(sizes, 1)).sum(axis=1) / (sizes > 0).sum(axis=1)
    return scores
