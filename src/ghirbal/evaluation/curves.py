"""What happens as the threshold on one score moves: ROC, precision-recall and F1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores
from ghirbal.evaluation.rates import Mask

# A network's loss and accuracy after each epoch.
History = Sequence[Mapping[str, float | None]]

FALSE_POSITIVE_RATES = (0.01, 0.05, 0.1)
_MOST_POINTS = 120


@dataclass(frozen=True)
class OperatingPoint:
    """The best recall with at most this false-positive rate. With no threshold, only flagging nothing keeps to it."""

    false_positive_rate: float
    recall: float
    threshold: float | None


@dataclass(frozen=True)
class Curve:
    """A post counts as positive at or above a threshold. The areas are exact; the lists keep enough points to draw."""

    roc_auc: float
    average_precision: float
    recall_at: list[OperatingPoint]
    thresholds: list[float]
    false_positive_rate: list[float]
    recall: list[float]
    precision: list[float]
    f1: list[float]


def trace_curve(positive: Mask, scores: Scores, false_positive_rates: Sequence[float]) -> Curve | None:
    """None unless there are both positive and negative posts."""
    if positive.all() or not positive.any():
        return None
    order = np.argsort(-scores)
    last_of_ties = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    thresholds, hits, flagged = scores[order[last_of_ties]], np.cumsum(positive[order])[last_of_ties], last_of_ties + 1
    recall, precision, false_rate = hits / hits[-1], hits / flagged, (flagged - hits) / (len(scores) - hits[-1])
    f1 = 2 * hits / (flagged + hits[-1])
    gained, kept = np.diff(recall, prepend=0), _spread_out(recall + false_rate - thresholds)
    return Curve(
        float(np.diff(false_rate, prepend=0) @ (recall - gained / 2)),
        float(gained @ precision),
        [_operating_point(rate, false_rate, recall, thresholds) for rate in false_positive_rates],
        *(values[kept].tolist() for values in (thresholds, false_rate, recall, precision, f1)),
    )


def recall_within(positives: Scores, negatives: Scores, rate: float) -> float:
    """The best recall with at most this false-positive rate, which is under 1, from the scores of each side."""
    place = len(negatives) - 1 - int(rate * len(negatives))
    return float((positives > np.partition(negatives, place)[place]).mean())


def _operating_point(rate: float, false_rate: Scores, recall: Scores, thresholds: Scores) -> OperatingPoint:
    within = int(np.searchsorted(false_rate, rate, side="right"))
    if not within:
        return OperatingPoint(rate, 0.0, None)
    best = recall[:within].argmax()
    return OperatingPoint(rate, float(recall[best]), float(thresholds[best]))


def _spread_out(distance: Scores) -> NDArray[np.intp]:
    """Points at even steps along a rising distance, with both ends."""
    if len(distance) <= _MOST_POINTS:
        return np.arange(len(distance))
    steps = np.linspace(distance[0], distance[-1], _MOST_POINTS)
    return np.unique(np.searchsorted(distance, steps))
