"""A linear SVM on features scaled by their naive Bayes log-count ratios (after Wang and Manning, 2012).

It is solved by dual coordinate descent (Hsieh et al., 2008). scikit-learn's solver copies the features for each fold
and class, and cannot run in several threads with a seed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.linear.tfidf import Columns, Floats, Rows
from ghirbal.estimators.scores import Scores
from ghirbal.jit import kernel, vectorised
from ghirbal.text.packed import Offsets

_SMOOTHING = 2.0
_LEAST_SCALE = 0.1
_TOLERANCE, _MOST_PASSES = 0.1, 1000


# A column of weights for each column of targets, and the intercepts.
Solution = tuple[Floats, Scores]


class Examples(NamedTuple):
    """Rows of the features, which may repeat. `weights` are theirs in the loss, and `worth` in the counts."""

    rows: Offsets
    # From 0 to 1, or NaN for unknown.
    targets: Scores
    weights: Scores
    worth: Scores


def fit_svm(
    features: Rows, examples: Examples, scales: Scores, cost: float, seed: int, balancing: bool = False
) -> Solution:
    """Each column against the rest. A soft target counts on both sides; with `balancing`, the sides count alike."""
    rows, targets, weights, worth = examples
    everywhere, fitted = _counts(features, rows, worth, len(scales)), []
    for shares in targets.T:
        inside, unknown = (_counts(features, rows, worth * part, len(scales)) for part in (shares, np.isnan(shares)))
        scaled = scales * _contrast(inside, np.maximum(everywhere - unknown - inside, 0))
        costs = cost * weights[:, None] * np.nan_to_num(np.stack([1 - shares, shares], axis=1))
        if balancing and (totals := costs.sum(axis=0)).all():
            costs *= totals.mean() / totals
        places, sides = np.nonzero(costs)
        fitted.append(solve(features, rows[places], 2.0 * sides - 1, costs[places, sides], scaled, seed))
    return np.stack([column for column, _ in fitted], axis=1), np.array([intercept for _, intercept in fitted])


def _counts(features: Rows, rows: Offsets, worth: Scores, columns: int) -> Scores:
    counts, counted = np.zeros(columns), worth > 0
    _count(features.columns, features.ends, rows[counted], worth[counted], counts)
    return counts


def solve(
    features: Rows,
    rows: Offsets,
    signs: Scores,
    costs: Scores,
    scales: Scores,
    seed: int,
    tolerance: float = _TOLERANCE,
) -> tuple[Floats, float]:
    """Minimise the squared hinge loss on scaled features. The weights returned apply to the unscaled ones."""
    # A feature's weight and its squared scale share a cache line. The last row is the intercept's.
    state = np.stack([np.zeros(len(scales) + 1), np.append(scales**2, 1)], axis=1).astype(np.float32)
    rng, duals, slack = np.random.default_rng(seed), np.zeros(len(rows)), 0.5 / costs
    active, gradients = np.arange(len(rows)), np.empty(len(rows))
    for _ in range(_MOST_PASSES):
        spread = _descend(*features, rows, rng.permutation(active), signs, slack, duals, gradients, state)
        if spread <= tolerance and len(active) == len(rows):
            break
        # Examples far past the margin are set aside until the rest have settled.
        active = (
            active[(duals[active] > 0) | (gradients[active] < spread / 2)]
            if spread > tolerance
            else np.arange(len(rows))
        )
    return state[:-1, 0].copy(), float(state[-1, 0])


def _contrast(inside: Scores, outside: Scores) -> Scores:
    """How unevenly each feature falls inside and outside a class."""
    share = (inside.sum() + 1) / (inside.sum() + outside.sum() + 2)
    ratios: Scores = (inside / share + _SMOOTHING) / (outside / (1 - share) + _SMOOTHING)
    return np.abs(np.log(ratios)) + _LEAST_SCALE


@kernel
def _count(columns: Columns, ends: Offsets, rows: Offsets, worth: Scores, counts: Scores) -> None:
    for example in range(len(rows)):
        for column in columns[ends[rows[example]] : ends[rows[example] + 1]]:
            counts[column] += worth[example]


@vectorised
def _descend(
    columns: Columns,
    ends: Offsets,
    values: Floats,
    rows: Offsets,
    order: NDArray[np.int64],
    signs: Scores,
    slack: Scores,
    duals: Scores,
    gradients: Scores,
    state: Floats,
) -> float:
    """One pass over the examples. Returns the spread of their gradients, which is 0 at the optimum."""
    lowest = highest = 0.0
    for example in order:
        start, end = ends[rows[example]], ends[rows[example] + 1]
        features, sizes = columns[start:end], values[start:end]
        margin, length = state[-1, 0], state[-1, 1]
        for at in range(len(features)):
            margin += sizes[at] * state[features[at], 0]
            length += sizes[at] * sizes[at] * state[features[at], 1]
        gradients[example] = gradient = signs[example] * margin - 1 + slack[example] * duals[example]
        if duals[example] == 0 and gradient >= 0:
            continue
        lowest, highest = min(lowest, gradient), max(highest, gradient)
        change = max(-gradient / (length + slack[example]), -duals[example])
        duals[example] += change
        step = np.float32(change * signs[example])
        state[-1, 0] += step
        for at in range(len(features)):
            state[features[at], 0] += step * sizes[at] * state[features[at], 1]
    return highest - lowest
