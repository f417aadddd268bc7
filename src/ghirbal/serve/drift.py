"""How far the risks of recent posts lie from those that a model's thresholds were set on."""

from collections import deque
from collections.abc import Sequence

import numpy as np

_WINDOW = 5_000
# With fewer posts, chance alone would give more than 0.07.
_LEAST_POSTS = 500


class Drift:
    """`quantiles` are at even steps, from the least risk to the greatest."""

    def __init__(self, quantiles: Sequence[float]) -> None:
        self.quantiles = tuple(quantiles)
        self.risks: deque[float] = deque(maxlen=_WINDOW)

    def distance(self) -> float:
        """The Kolmogorov-Smirnov distance at the quantiles, from 0 to 1. NaN while it cannot be told."""
        if not self.quantiles or len(self.risks) < _LEAST_POSTS:
            return float("nan")
        risks, levels = np.sort(self.risks.copy()), np.linspace(0, 1, len(self.quantiles))
        # Where many posts share one risk, any level between these two shares fits.
        below = risks.searchsorted(np.subtract(self.quantiles, 1e-9)) / len(risks)
        up_to = risks.searchsorted(np.add(self.quantiles, 1e-9)) / len(risks)
        return max(0.0, float((below - levels).max()), float((levels - up_to).max()))
