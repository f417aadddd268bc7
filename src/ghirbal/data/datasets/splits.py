"""Stratified splits that keep each group of repeats on one side."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ghirbal.data.cells import by_line, shown
from ghirbal.data.datasets.dataset import Dataset
from ghirbal.data.datasets.reading import DataSource, read
from ghirbal.data.datasets.repeats import near_repeat_groups
from ghirbal.data.labels import label_key
from ghirbal.errors import InputError
from ghirbal.limits import MAX_CLASSES
from ghirbal.progress import log

Labels = Sequence[Any] | NDArray[Any]

MIN_ROWS = 8
MIN_ROWS_PER_CLASS = 3
# With more rows than this in rare classes, the labels are more likely the wrong column.
_MOST_SET_ASIDE = 0.2


def split(data: DataSource, test_share: float = 0.2, seed: int = 0) -> tuple[Dataset, Dataset]:
    """Training and test posts, each in their first order. Repeats and near-repeats stay on one side."""
    if not 0 < test_share < 1:
        raise InputError(f"The test share is {test_share}. Give a number between 0 and 1, such as 0.2.")
    data = read(data)
    in_test = _deal(data.labels, near_repeat_groups(data.texts), [1 - test_share, test_share], seed) == 1
    if in_test.all() or not in_test.any():
        raise InputError(f"There are too few different posts among these {len(data):,} to set some aside. Add more.")
    return data.take(np.flatnonzero(~in_test).tolist()), data.take(np.flatnonzero(in_test).tolist())


def fold_numbers(labels: Labels, groups: ArrayLike, folds: int, seed: int = 0) -> NDArray[np.int64]:
    """A fold from 0 for each row. Each class is spread evenly, and a group is never divided."""
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    return _deal(labels, groups, [1 / folds] * folds, seed)


def _deal(labels: Labels, groups: ArrayLike, shares: list[float], seed: int) -> NDArray[np.int64]:
    """Give each group, largest first, to the part that is furthest short of its share of that group's classes."""
    classes, class_of_row = np.unique(labels, return_inverse=True)
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    members: list[dict[int, int]] = [{} for _ in sizes]
    for group, label in zip(group_of_row.tolist(), class_of_row.tolist(), strict=True):
        members[group][label] = members[group].get(label, 0) + 1
    rarity = (1 / np.bincount(class_of_row)).tolist()
    held, totals = [[0] * len(shares) for _ in classes], [0] * len(shares)
    part_of_group = np.zeros(len(sizes), np.int64)
    for group in np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes)).tolist():
        _, label, count = max((count * rarity[label], label, count) for label, count in members[group].items())
        loads = [(rows + count / 2) / share for rows, share in zip(held[label], shares, strict=True)]
        part_of_group[group] = part = min(zip(loads, totals, range(len(shares)), strict=True))[2]
        for label, count in members[group].items():
            held[label][part] += count
            totals[part] += count
    return part_of_group[group_of_row]


def trainable(data: DataSource) -> Dataset:
    """The posts that a classifier can learn from. Those of a class with too few are set aside, and reported."""
    data = read(data)
    counts = Counter(data.labels)
    rare = {label for label, count in counts.items() if count < MIN_ROWS_PER_CLASS}
    if len(counts) - len(rare) > 1 and sum(map(counts.__getitem__, rare)) <= _MOST_SET_ASIDE * len(data):
        data = _without(data, rare)
    check_trainable(data.labels)
    return data


def training_and_test(data: DataSource, test: DataSource | None, seed: int) -> tuple[Dataset, Dataset]:
    """`trainable` posts, and the test posts of their classes: those given, or else a part of the data."""
    data = read(data)
    usable = trainable(data)
    training, testing = split(usable, seed=seed) if test is None else (usable, read(test))
    training = trainable(training)
    lost = set(map(label_key, data.labels)) - set(map(label_key, training.labels))
    return training, _without(testing, {label for label in set(testing.labels) if label_key(label) in lost})


def _without(data: Dataset, rare: set[Any]) -> Dataset:
    if not rare:
        return data
    lines = [data.line(row) for row, label in enumerate(data.labels) if label in rare]
    names = ", ".join(sorted(shown(str(label)) for label in rare)[:10])
    log.warning(f"Rows set aside, since their class has too few posts to learn from ({names}): {by_line(lines)}.")
    return data.take(row for row, label in enumerate(data.labels) if label not in rare)


def check_trainable(labels: Labels) -> None:
    """Refuse labels that no classifier can learn from, and say why."""
    counts = Counter(map(str, labels))
    if len(counts) == 1:
        raise InputError(
            f"The data has only one class, {shown(next(iter(counts)))}. Training needs posts of at least two classes."
        )
    if len(labels) < MIN_ROWS:
        raise InputError(f"There are too few rows to train on: {len(labels)}. Give at least {MIN_ROWS}, or hundreds.")
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"The labels make {len(counts):,} classes; the limit is {MAX_CLASSES}. Is --label the right column?"
        )
    if rare := sorted(label for label, count in counts.items() if count < MIN_ROWS_PER_CLASS):
        listed = ", ".join(f"{shown(label)} has {counts[label]}" for label in rare[:10])
        raise InputError(
            f"There are too few rows to train on in some classes: {listed}. Each class needs at least "
            f"{MIN_ROWS_PER_CLASS}. Correct these labels, add posts, or remove those rows."
        )
