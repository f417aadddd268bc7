"""How sure a difference between two models is when they answer the same posts."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.curves import recall_within
from ghirbal.evaluation.metrics import RESAMPLES, interval_of, macro_f1s
from ghirbal.evaluation.rates import Interval, Mask, Z

# Fewer posts than this, all changing one way, still happen by chance one time in twenty.
_FEWEST_TELLING = 6


@dataclass(frozen=True)
class Difference:
    """From -1 to 1. The interval holds 95%, and allows for both models meeting the same posts."""

    value: float
    interval: Interval

    @property
    def is_clear(self) -> bool:
        return not self.interval[0] <= 0 <= self.interval[1]


def difference(labels: ArrayLike, before: ArrayLike, after: ArrayLike, seed: int) -> Difference:
    """In macro-F1."""
    true, first, second = np.unique(np.stack([labels, before, after]), return_inverse=True)[1].reshape(3, -1)
    return macro_f1_gain((true, first), (true, second), seed)


def macro_f1_gain(before: tuple[Targets, Targets], after: tuple[Targets, Targets], seed: int) -> Difference:
    """Each model has its targets and its choices, in its own numbering of the classes."""
    kinds, counts = np.unique(np.stack([*before, *after]), axis=1, return_counts=True)
    draws = np.vstack([counts, np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)])
    gains = macro_f1s(draws, kinds[2], kinds[3]) - macro_f1s(draws, kinds[0], kinds[1])
    return _resampled(gains, int(((before[0] == before[1]) != (after[0] == after[1])).sum()))


def recall_gain(positive: Mask, before: Scores, after: Scores, rate: float, seed: int) -> Difference:
    """At a false-positive rate. Each resample sets both thresholds anew."""
    rng, sides = np.random.default_rng(seed), (np.flatnonzero(positive), np.flatnonzero(~positive))

    def gain(ones: Targets, others: Targets) -> float:
        return recall_within(after[ones], after[others], rate) - recall_within(before[ones], before[others], rate)

    gains = np.array(
        [gain(*sides), *(gain(*(rng.choice(side, len(side)) for side in sides)) for _ in range(RESAMPLES))]
    )
    return _resampled(gains, round(abs(gains[0]) * len(sides[0])))


def share_gain(before: ArrayLike, after: ArrayLike) -> Difference:
    """From whether each post counts. The error is McNemar's with a post added each way, so a handful prove nothing."""
    changes = np.asarray(after, int) - np.asarray(before, int)
    value, spread = float(changes.mean()), Z * sqrt(np.count_nonzero(changes) + 2) / len(changes)
    return Difference(value, (max(-1.0, value - spread), min(1.0, value + spread)))


def _resampled(gains: Scores, changed_posts: int) -> Difference:
    """The first gain is on the data. Resampling is too sure of a few posts, so their interval always reaches 0."""
    low, high = interval_of(gains) or (0.0, 0.0)
    return Difference(float(gains[0]), (low, high) if changed_posts >= _FEWEST_TELLING else (min(low, 0), max(high, 0)))
