"""How far the risks of recent posts lie from those that a model's thresholds were set on."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from ghirbal.models.policy import RISK_SHARES

_WINDOW = 5_000
# With fewer posts, chance alone would give more than 0.07.
_LEAST_POSTS = 500


class Drift:
    """`quantiles` are a policy's `risk_quantiles`."""

    def __init__(self, quantiles: Sequence[float]) -> None:
        self.quantiles = tuple(quantiles)
        self.risks: deque[float] = deque(maxlen=_WINDOW)

    def distance(self) -> float:
        """The Kolmogorov-Smirnov distance at the quantiles, from 0 to 1. NaN while it cannot be told."""
        if not self.quantiles or len(self.risks) < _LEAST_POSTS:
            return float("nan")
        risks = np.sort(self.risks.copy())
        # Where many posts share one risk, any share between these two fits.
        below = risks.searchsorted(np.subtract(self.quantiles, 1e-9)) / len(risks)
        up_to = risks.searchsorted(np.add(self.quantiles, 1e-9)) / len(risks)
        return max(0.0, float((below - RISK_SHARES).max()), float((RISK_SHARES - up_to).max()))
