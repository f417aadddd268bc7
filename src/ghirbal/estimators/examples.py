"""The posts that a model learns from, with their validation folds and class balance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from ghirbal.estimators.scores import Scores, Targets
from numpy.typing import NDArray

from ghirbal.data import fold_numbers, near_repeat_groups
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
    targets: Targets
    folds: NDArray[np.int64]
    weights: Scores
    originals: int
    # A post shares this number with its repeats and with the copies that hardening makes of it.
    sources: NDArray[np.int64]

    @classmethod
    def of(cls, texts: list[str], targets: Targets, seed: int) -> Self:
        groups = near_repeat_groups(texts)
        folds = fold_numbers([str(target) for target in targets], groups, FOLDS, seed)
        return cls(texts, targets, np.asarray(folds, np.int64), np.ones(len(texts)), len(texts), groups)

    def plus(self, texts: Sequence[str], targets: Targets, folds: NDArray[np.int64], weight: float) -> Self:
        return type(self)(
            [*self.texts, *texts],
            np.concatenate([self.targets, targets]),
            np.concatenate([self.folds, folds]),
            np.concatenate([self.weights, np.full(len(texts), weight)]),
            self.originals,
            np.concatenate([self.sources, len(self.texts) + np.arange(len(texts))]),
        )

    def plus_copies(self, rows: NDArray[np.int64], texts: Sequence[str], weight: float) -> Self:
        """Add other wordings of these rows."""
        more = self.plus(texts, self.targets[rows], self.folds[rows], weight)
        return replace(more, sources=np.concatenate([self.sources, self.sources[rows]]))

    def split(self, part: int = 0, parts: int = FOLDS) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Rows to train on, and the user's own rows to validate on, when one of `parts` parts is held out."""
        held = (self.folds != NEVER_HELD_OUT) & (self.folds % parts == part)
        return np.flatnonzero(~held), np.flatnonzero(held[: self.originals])

    def balanced(self, rows: NDArray[np.int64], method: str, seed: int) -> tuple[NDArray[np.int64], Scores]:
        """These rows, resampled or weighted so that classes count alike, and the weight of each."""
        size_of = choose("balance", method, {"weights": None, "up": max, "down": min, "none": None})
        targets = self.targets[rows]
        if size_of:
            rng = np.random.default_rng(seed)
            members = [rng.permutation(rows[targets == target]) for target in np.unique(targets)]
            size = size_of(map(len, members))
            rows = np.sort(np.concatenate([np.resize(member, size) for member in members]))
        weights = self.weights[rows]
        if method == "weights":
            totals = np.bincount(targets, weights)
            weights = weights * weights.sum() / (np.count_nonzero(totals) * totals[targets])
        return rows, weights
