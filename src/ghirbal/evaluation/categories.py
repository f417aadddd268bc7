"""Figures for each kind of harm, of which a post may have several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ghirbal.data import Dataset, label_key
from ghirbal.estimators.scores import Scores
from ghirbal.evaluation.curves import Curve, trace_curve
from ghirbal.evaluation.rates import Mask, Rate

_SET_FROM = 0.5


@dataclass(frozen=True)
class CategoryScores:
    """`stopped` is of the category's posts. The rest needs a model that has the category, and is None otherwise.

    The model names a category above its own threshold. Posts for which the category is unknown count nowhere.
    """

    stopped: Rate
    precision: Rate | None = None
    recall: Rate | None = None
    f1: float | None = None
    curve: Curve | None = None


def has_category(shares: Scores) -> Mask:
    return shares >= _SET_FROM


def categories_of(data: Dataset, is_harmful: Mask) -> dict[str, Scores]:
    """The data's categories; or, where it has one label a post, its harmful labels if there are several."""
    if data.categories:
        return data.categories
    labels = np.array(list(map(str, data.labels)))
    names = np.unique(labels[is_harmful]).tolist()
    return {name: (labels == name).astype(np.float64) for name in names} if len(names) > 1 else {}


def score_categories(
    truth: Mapping[str, Scores],
    found: Mapping[str, tuple[Scores, float]],
    stopped: Mask,
    false_positive_rates: Sequence[float],
) -> dict[str, CategoryScores]:
    """`found` has the model's probabilities and threshold for each of its own categories."""
    by_key, scores = {label_key(name): values for name, values in found.items()}, {}
    for name, shares in truth.items():
        positive, known = has_category(shares), ~np.isnan(shares)
        share_stopped = Rate.among(stopped, positive)
        if label_key(name) not in by_key:
            scores[name] = CategoryScores(share_stopped)
            continue
        probabilities, threshold = by_key[label_key(name)]
        named = (probabilities > threshold) & known
        precision, recall = Rate.among(positive, named), Rate.among(named, positive)
        f1 = 2 * recall.count / (recall.total + precision.total) if recall.total else None
        curve = trace_curve(positive[known], probabilities[known], false_positive_rates)
        scores[name] = CategoryScores(share_stopped, precision, recall, f1, curve)
    return scores
