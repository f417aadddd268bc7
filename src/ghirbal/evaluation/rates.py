"""A count out of a total, with its uncertainty."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Interval = tuple[float, float]

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Rate:
    """The interval is Wilson's, which stays wide for 0 of 20. With a total of 0 there is no share."""

    count: int
    total: int
    share: float | None
    interval: Interval | None

    @classmethod
    def of(cls, count: int, total: int) -> Self:
        if not total:
            return cls(0, 0, None, None)
        middle, spread = count + Z**2 / 2, Z * sqrt(count * (total - count) / total + Z**2 / 4)
        low, high = (middle - spread) / (total + Z**2), (middle + spread) / (total + Z**2)
        return cls(count, total, count / total, (low if count else 0.0, high if count < total else 1.0))

    @classmethod
    def among(cls, counted: Mask, among: Mask) -> Self:
        return cls.of(int((counted & among).sum()), int(among.sum()))
