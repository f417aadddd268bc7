"""Accuracy, precision, recall and F1, with bootstrap intervals, from a confusion matrix alone."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.rates import CONFIDENCE, Interval

Counts = NDArray[np.int64]

PER_CLASS = ("precision", "recall", "f1")
RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 100


def confusion_matrix(targets: Targets, chosen: Targets, classes: int) -> Counts:
    """Rows are true classes, columns predicted ones."""
    return np.bincount(targets * classes + chosen, minlength=classes**2).reshape(classes, classes)


def measure(confusion: Counts, seed: int) -> dict[str, Scores]:
    """Each metric in rows: first on the data, then on each resample. NaN where it is undefined."""
    true, predicted = np.nonzero(confusion)
    cells, generator = confusion[true, predicted], np.random.default_rng(seed)
    # Drawing posts with replacement is one multinomial draw over the cells, however many posts there are.
    draws = (
        generator.multinomial(cells.sum(), cells / cells.sum(), _RESAMPLES_AT_ONCE)
        for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE)
    )
    totals = [_totals(cells[None], true, predicted, len(confusion))]
    totals += [_totals(draw, true, predicted, len(confusion)) for draw in draws]
    return _metrics(*np.concatenate(totals, axis=1))


def macro_f1(targets: Targets, chosen: Targets) -> float:
    return float(macro_f1s(np.ones((1, len(targets)), np.int64), targets, chosen)[0])


def macro_f1s(draws: Counts, true: Targets, predicted: Targets) -> Scores:
    """For each row of counts, which says how often each pair of a true and a predicted class occurs."""
    return _metrics(*_totals(draws, true, predicted, int(max(true.max(), predicted.max())) + 1))["macro_f1"]


def value_of(measured: Scores) -> float | None:
    return None if np.isnan(measured[0]) else float(measured[0])


def interval_of(measured: Scores) -> Interval | None:
    """The percentile interval over the resamples in which the metric is defined."""
    resampled = measured[1:][~np.isnan(measured[1:])]
    if not len(resampled):
        return None
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def _totals(draws: Counts, true: Targets, predicted: Targets, classes: int) -> Scores:
    """For each draw and class: the posts labelled correctly, the posts in it, and the posts predicted as it."""
    starts = np.arange(len(draws))[:, None] * classes

    def by_class(index: Targets, counts: Counts) -> Scores:
        sums = np.bincount((starts + index).ravel(), counts.ravel(), len(draws) * classes)
        return sums.astype(np.float64).reshape(-1, classes)

    return np.stack([by_class(true, draws * (true == predicted)), by_class(true, draws), by_class(predicted, draws)])


def _metrics(correct: Scores, true: Scores, predicted: Scores) -> dict[str, Scores]:
    with np.errstate(invalid="ignore"):
        metrics = {"precision": correct / predicted, "recall": correct / true, "f1": 2 * correct / (true + predicted)}
    # As in scikit-learn, a macro average is over the classes that occur or are predicted, and undefined counts as 0.
    seen = (true + predicted > 0).sum(axis=1)
    macro = {f"macro_{name}": np.nansum(metric, axis=1) / seen for name, metric in metrics.items()}
    return {"accuracy": correct.sum(axis=1) / true.sum(axis=1), **macro, **metrics}
