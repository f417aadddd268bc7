"""Which settings matter, alone and in pairs: a functional analysis of variance of a forest fitted to the trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from ghirbal.estimators.scores import Scores
from ghirbal.experiments.tune.space import Space

FEWEST_TRIALS = 8
_BACKGROUND_POINTS, _MOST_LEVELS = 100, 9


@dataclass(frozen=True)
class Effect:
    """The share of the score's variance over the space that one setting explains, or a pair beyond their own shares."""

    settings: list[str]
    share: float


def effects(space: Space, tried: Sequence[Mapping[str, Any]], scores: Sequence[float], seed: int) -> list[Effect]:
    """Each setting, then each pair, the largest first. Nothing if the trials are too few or all alike."""
    from sklearn.ensemble import ExtraTreesRegressor

    if len(tried) < FEWEST_TRIALS or np.ptp(scores) < 1e-12:
        return []
    names, rng = list(space), np.random.default_rng(seed)
    places = [[space[name].place(settings[name]) for name in names] for settings in tried]
    forest = ExtraTreesRegressor(64, random_state=seed).fit(places, scores)
    counts = [min(space[name].levels, _MOST_LEVELS) for name in names]
    grids = [(np.arange(count) + 0.5) / count for count in counts]
    background = np.stack([rng.permutation(np.resize(grid, 20 * _BACKGROUND_POINTS)) for grid in grids], axis=1)
    total = forest.predict(background).var() or 1.0

    def effect(axes: tuple[int, ...]) -> Effect:
        means = _partial_means(forest, background[:_BACKGROUND_POINTS], axes, [grids[axis] for axis in axes])
        for axis in range(len(axes)):
            means = means - means.mean(axis, keepdims=True)
        return Effect([names[axis] for axis in axes], min(float(means.var() / total), 1.0))

    found = [effect(axes) for size in (1, 2) for axes in combinations(range(len(names)), size)]
    return sorted(found, key=lambda each: (len(each.settings), -each.share))


def _partial_means(forest: Any, background: Scores, axes: tuple[int, ...], grids: list[Scores]) -> Scores:
    """The mean score at each combination of these settings, over all the others."""
    cells = np.array(list(product(*grids)))
    points = np.tile(background, (len(cells), 1, 1))
    points[:, :, axes] = cells[:, None]
    means: Scores = forest.predict(points.reshape(-1, background.shape[1])).reshape(*map(len, grids), -1).mean(axis=-1)
    return means
