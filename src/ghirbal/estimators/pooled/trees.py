"""Decision trees as plain arrays, scored without scikit-learn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores

Arrays = dict[str, NDArray[Any]]

_ROWS_AT_ONCE = 256


def forest_arrays(trees: Sequence[Any], values: Sequence[Scores]) -> Arrays:
    """The nodes of fitted trees, end to end. `values` gives each node's scores. A leaf is its own child."""
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.concatenate([np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees])
    itself = np.arange(len(children))[:, None]
    return {
        "roots": roots,
        "depth": np.array([max(tree.max_depth for tree in trees)]),
        "children": np.where(children < 0, itself, children + np.repeat(roots, sizes)[:, None]),
        "features": np.concatenate([tree.feature for tree in trees]).clip(0),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "values": np.concatenate(values),
    }


def forest_scores(forest: Arrays, features: NDArray[np.float32]) -> Scores:
    """The sum of the leaves that each row reaches."""
    scores = []
    for part in np.array_split(features, len(features) // _ROWS_AT_ONCE + 1):
        nodes = np.tile(forest["roots"], (len(part), 1))
        for _ in range(forest["depth"][0]):
            goes_right = np.take_along_axis(part, forest["features"][nodes], axis=1) > forest["thresholds"][nodes]
            nodes = forest["children"][nodes, goes_right.astype(np.int8)]
        scores.append(forest["values"][nodes].sum(axis=1))
    return np.concatenate(scores)
