"""Leaving out of the figures those public posts that the ready model learned from."""

from dataclasses import dataclass

import numpy as np

from ghirbal.estimators.scores import Targets
from ghirbal.evaluation.rates import Mask

# Short posts are never recognised, so a smaller remainder is mostly those, and no fair test.
_LEAST_UNSEEN = 0.1


@dataclass(frozen=True)
class SeenPosts:
    """How many of the posts the ready model learned from. They stay in when too few others would be left."""

    count: int
    total: int
    left_out: bool

    @property
    def sentence(self) -> str:
        fate = "so they are left out" if self.left_out else "which leaves too few others, so the figures are too good"
        return f"The ready model learned from {self.count:,} of the {self.total:,} posts, {fate}."


def leaves_enough(seen: Mask) -> bool:
    return bool((~seen).sum() >= _LEAST_UNSEEN * len(seen))


def unseen_rows(seen: Mask) -> tuple[Targets, SeenPosts | None]:
    """The rows to measure on, and what to tell the user if any post was seen."""
    if not seen.any():
        return np.arange(len(seen)), None
    found = SeenPosts(int(seen.sum()), len(seen), leaves_enough(seen))
    return np.flatnonzero(~seen) if found.left_out else np.arange(len(seen)), found
