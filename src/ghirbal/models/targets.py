"""From labels, soft values and categories to the matrix that an estimator learns."""

from collections.abc import Iterable, Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ghirbal.data.meanings import HARMFUL, HARMLESS
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores, Targets


def target_matrix(
    classes: Sequence[Any] | NDArray[Any],
    labels: Targets,
    harm: Scores | None = None,
    categories: Iterable[Scores] = (),
) -> Scores:
    """A column for each class, then for each category. Where `harm` is known, it replaces the label."""
    shares = np.eye(len(classes))[labels]
    if harm is not None and list(classes) == [HARMFUL, HARMLESS]:
        shares = np.where(np.isnan(harm)[:, None], shares, np.stack([harm, 1 - harm], axis=1))
    return np.column_stack([shares, *categories])


def check_category_classes(classes: NDArray[Any], categories: Sized) -> None:
    if len(categories) and classes.tolist() != [HARMFUL, HARMLESS]:
        raise InputError(f"Posts with categories must have the labels {HARMFUL} and {HARMLESS}.")


def checked_weights(weights: ArrayLike | None, posts: int) -> Scores:
    try:
        checked = np.ones(posts) if weights is None else np.asarray(weights, np.float64)
    except TypeError, ValueError:
        checked = np.array(np.nan)
    if checked.shape != (posts,) or not (np.isfinite(checked) & (checked >= 0)).all():
        raise InputError(f"sample_weight must hold a number from 0 up for each of the {posts:,} texts.")
    return checked
