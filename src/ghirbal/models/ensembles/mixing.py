"""The weights of an ensemble, from what its members said of posts that they had not seen."""

from collections.abc import Sequence
from functools import reduce
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores, Targets

# The starting weights count as this many posts, so that a small validation set cannot silence a member.
_PRIOR_POSTS = 10
_ROUNDS = 500


class Opinion(NamedTuple):
    """A member's probabilities for some training rows."""

    rows: NDArray[np.int64]
    probabilities: Scores


def starting_weights(weights: Any, members: int) -> Scores:
    if weights is None:
        return np.full(members, 1 / members)
    fits = isinstance(weights, list | tuple | np.ndarray) and len(weights) == members
    if not (fits and all(isinstance(w, Real) and 0 <= float(w) < np.inf for w in weights) and sum(weights) > 0):
        raise InputError(f"The weights are {weights!r:.80}. Give {members} numbers from 0 up, one for each member.")
    return np.array(weights, np.float64) / float(sum(weights))


def on_common_rows(opinions: Sequence[Opinion]) -> tuple[NDArray[np.int64], Scores]:
    """The rows that every member held out, and the probabilities as members by rows by classes."""
    rows = reduce(np.intersect1d, [np.unique(opinion.rows) for opinion in opinions])
    places = [np.intersect1d(opinion.rows, rows, return_indices=True)[1] for opinion in opinions]
    return rows, np.stack([opinion.probabilities[place] for opinion, place in zip(opinions, places, strict=True)])


def fitted_weights(probabilities: Scores, targets: Targets, start: Scores) -> Scores:
    """The mixture under which the true labels are likeliest, by expectation-maximisation."""
    likelihoods, weights = probabilities[:, np.arange(len(targets)), targets] + 1e-12, start
    for _ in range(_ROUNDS):
        shares = weights * (likelihoods / (weights @ likelihoods)).sum(axis=1)
        weights = (shares + _PRIOR_POSTS * start) / (len(targets) + _PRIOR_POSTS)
    return weights


def weighted_mean(weights: Scores, probabilities: Scores | Sequence[Scores]) -> Scores:
    mean: Scores = np.tensordot(weights, np.asarray(probabilities), axes=1)
    return mean
