"""The posts that a model learns from, with their validation folds and class balance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.data import fold_numbers, near_repeat_groups
from ghirbal.estimators.scores import Scores, Targets
from ghirbal.registry import choose

FOLDS = 10
NEVER_HELD_OUT = -1


class HeldOut(NamedTuple):
    """Logits for some training rows, from a model that had not seen them."""

    rows: NDArray[np.int64]
    logits: Scores


@dataclass(frozen=True)
class Training:
    """The user's posts come first; examples added by hardening follow, each in the fold of the post it came from."""

    texts: list[str]
    # A row for each text. The first `classes` columns sum to 1. Each further one is a category, where NaN is unknown.
    targets: Scores
    classes: int
    folds: NDArray[np.int64]
    weights: Scores
    originals: int
    # A post shares this number with its repeats and with the copies that hardening makes of it.
    sources: NDArray[np.int64]
    # The weights at hand were learned under another profile, so any word may now be read differently.
    new_profile: bool = False
    # More learning follows, so rough held-out logits will do.
    is_draft: bool = False

    @classmethod
    def of(cls, texts: list[str], targets: Scores, classes: int, seed: int, weights: Scores | None = None) -> Self:
        groups, labels = near_repeat_groups(texts), targets[:, :classes].argmax(axis=1)
        folds = np.asarray(fold_numbers(list(map(str, labels)), groups, FOLDS, seed), np.int64)
        weights = np.ones(len(texts)) if weights is None else weights
        return cls(texts, targets, classes, folds, weights, len(texts), groups)

    @cached_property
    def labels(self) -> Targets:
        """Each row's likeliest class."""
        labels: Targets = self.targets[:, : self.classes].argmax(axis=1)
        return labels

    def without_categories(self) -> Self:
        return replace(self, targets=self.targets[:, : self.classes])

    def labelled(self) -> Self:
        """The user's own posts alone."""
        own = {
            name: getattr(self, name)[: self.originals] for name in ("texts", "targets", "folds", "weights", "sources")
        }
        return replace(self, **own)

    def plus(self, texts: Sequence[str], label: int, categories: float, weight: float) -> Self:
        """Add texts of one class that are never held out. `categories` is their target in every category."""
        target = np.full(self.targets.shape[1], categories, float)
        target[: self.classes] = np.arange(self.classes) == label
        return self.plus_scored(texts, np.tile(target, (len(texts), 1)), weight)

    def plus_scored(self, texts: Sequence[str], targets: Scores, weight: float) -> Self:
        """Add texts, with a row of targets each, that are never held out."""
        new, ones = len(self.texts) + np.arange(len(texts)), np.ones(len(texts), np.int64)
        return self._with(texts, targets, NEVER_HELD_OUT * ones, weight * ones, new)

    def plus_copies(self, rows: NDArray[np.int64], texts: Sequence[str], weight: float) -> Self:
        """Add other wordings of these rows."""
        return self._with(texts, self.targets[rows], self.folds[rows], weight * self.weights[rows], self.sources[rows])

    def _with(self, texts: Sequence[str], *columns: NDArray[Any]) -> Self:
        own: tuple[NDArray[Any], ...] = (self.targets, self.folds, self.weights, self.sources)
        targets, folds, weights, sources = map(np.concatenate, zip(own, columns, strict=True))
        return replace(
            self, texts=[*self.texts, *texts], targets=targets, folds=folds, weights=weights, sources=sources
        )

    def split(self, part: int = 0, parts: int = FOLDS) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Rows to train on, and the user's own rows to validate on, when one of `parts` parts is held out."""
        held = (self.folds != NEVER_HELD_OUT) & (self.folds % parts == part)
        return np.flatnonzero(~held), np.flatnonzero(held[: self.originals])

    def balanced(self, rows: NDArray[np.int64], method: str, seed: int) -> tuple[NDArray[np.int64], Scores]:
        """These rows, resampled or weighted so that classes count alike, and the weight of each."""
        size_of = choose("balance", method, {"weights": None, "up": max, "down": min, "none": None})
        labels = self.labels[rows]
        if size_of:
            rng = np.random.default_rng(seed)
            members = [rng.permutation(rows[labels == label]) for label in np.unique(labels)]
            size = size_of(map(len, members))
            rows = np.sort(np.concatenate([np.resize(member, size) for member in members]))
        weights = self.weights[rows]
        if method == "weights":
            totals = np.bincount(labels, weights)
            weights = weights * weights.sum() / (np.count_nonzero(totals) * totals[labels])
        return rows, weights
