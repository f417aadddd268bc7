"""The choices that shape a training run."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ghirbal.errors import InputError
from ghirbal.registry import choose

DEFAULT_NEGATIVES = {"cbow": 0, "sg": 0, "sgns": 5}
DEFAULT_RATES = {"cbow": 0.05, "sg": 0.025, "sgns": 0.05}
PAPER: dict[str, Any] = {"dim": 300, "window": 3, "epochs": 7, "sample": 1e-5, "min_count": 100, "learning_rate": 0.025}

_RANGES = {
    "dim": (1, 4096),
    "window": (1, 100),
    "min_count": (1, math.inf),
    "epochs": (1, 100_000),
    "sample": (0, 1),
    "negative": (0, 100),
    "learning_rate": (1e-6, 1),
    "seed": (0, math.inf),
}


@dataclass(frozen=True)
class Settings:
    """One model. With `negative` left out, `sgns` draws five negatives and the other modes use hierarchical softmax."""

    mode: str = "sgns"
    dim: int = 100
    window: int = 5
    min_count: int = 5
    epochs: int = 10
    sample: float = 1e-3
    negative: int | None = None
    learning_rate: float | None = None
    phrases: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        choose("mode", self.mode, DEFAULT_NEGATIVES)
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                allowed = f"at least {low}" if high == math.inf else f"from {low} to {high:,}"
                raise InputError(f"--{name.replace('_', '-')} must be {allowed}; it is {value}.")
        if self.mode != "cbow" and (self.mode == "sgns") != (self.negatives > 0):
            raise InputError("sg uses no negatives, and sgns needs some. Change --mode, or leave out --negative.")

    @property
    def negatives(self) -> int:
        return DEFAULT_NEGATIVES[self.mode] if self.negative is None else self.negative

    @property
    def first_rate(self) -> float:
        return DEFAULT_RATES[self.mode] if self.learning_rate is None else self.learning_rate


def paper_variants(**changes: Any) -> dict[str, Settings]:
    """Arab2Vec's nine models by folder name: each mode on words, on phrases, and on phrases three times as common."""
    if fixed := sorted({"mode", "phrases"} & set(changes)):
        raise InputError(f"The nine variants cover every mode, with and without phrases. Leave out --{fixed[0]}.")
    base = Settings(**PAPER | changes)
    sizes = (("unigram", base.min_count), ("trigram", base.min_count), ("trigram", 3 * base.min_count))
    return {
        f"{mode}-{grams}-{count}": replace(
            base, mode=mode, phrases=grams == "trigram", min_count=count, negative=base.negatives if default else 0
        )
        for grams, count in sizes
        for mode, default in DEFAULT_NEGATIVES.items()
    }
