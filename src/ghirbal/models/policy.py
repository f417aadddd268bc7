"""From scores to probabilities, labels and allow/review/block decisions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Targets = NDArray[np.int64]

DECISIONS = np.array(["allow", "review", "block"])
_TINY = 1e-300


def softmax(logits: Scores) -> Scores:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Scores = exponentials / exponentials.sum(axis=1, keepdims=True)
    return probabilities


def log_of(probabilities: Scores) -> Scores:
    return np.log(np.maximum(probabilities, _TINY))


def per_class(margins: Scores) -> Scores:
    """Two classes share one margin."""
    return np.hstack([-margins, margins]) / 2 if margins.shape[1] == 1 else margins


def harm_margin(logits: Scores, harmful: tuple[int, ...]) -> Scores:
    """How far the best harmful class is ahead of the best harmless one."""
    margins: Scores = logits[:, list(harmful)].max(axis=1) - np.delete(logits, harmful, axis=1).max(axis=1)
    return margins


@dataclass(frozen=True)
class Policy:
    """What a model learned on validation data. The defaults leave an outside model's answers as they are."""

    harmful: tuple[int, ...] = ()
    # Calibration: probabilities are softmax(scale * logits + bias).
    scale: float = 1.0
    bias: tuple[float, ...] = (0.0,)
    # The threshold, for any number of classes: the label is the largest of log(probability) + offset.
    offsets: tuple[float, ...] = (0.0,)
    # Risks above these are reviewed or blocked.
    review_above: float = 1.0
    block_above: float = 1.0

    def probabilities(self, logits: Scores) -> Scores:
        return softmax(self.scale * logits.astype(np.float64) + self.bias)

    def preferences(self, probabilities: Scores) -> Scores:
        """Log-scale scores whose largest is the label. Attacks climb these, since they include the threshold."""
        return log_of(probabilities) + self.offsets

    def choose(self, probabilities: Scores) -> Targets:
        chosen: Targets = self.preferences(probabilities).argmax(axis=1)
        return chosen

    def risk(self, probabilities: Scores) -> Scores:
        """The probability of any harmful class."""
        risk: Scores = np.minimum(probabilities[:, list(self.harmful)].sum(axis=1), 1.0)
        return risk

    def decide(self, probabilities: Scores) -> NDArray[np.str_]:
        """A post labelled harmful is never allowed, and one labelled harmless is never blocked."""
        risk, flagged = self.risk(probabilities), np.isin(self.choose(probabilities), self.harmful)
        level = (flagged | (risk > self.review_above)).astype(int) + (flagged & (risk > self.block_above))
        decisions: NDArray[np.str_] = DECISIONS[level]
        return decisions
