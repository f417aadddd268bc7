"""From scores to probabilities, labels and allow/review/block decisions."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores, Targets, log_of, sigmoid, softmax

DECISIONS = np.array(["allow", "review", "block"])


class Validation(NamedTuple):
    """The held-out training posts that a policy rests on, and its macro-F1 on them."""

    posts: int
    harmless_posts: int
    macro_f1: float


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
    # For each category, the scale and the bias of its own sigmoid.
    categories: tuple[tuple[float, float], ...] = ()

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(
            tuple(map(int, saved["harmful"])),
            float(saved["scale"]),
            tuple(map(float, saved["bias"])),
            tuple(map(float, saved["offsets"])),
            float(saved["review_above"]),
            float(saved["block_above"]),
            tuple((float(scale), float(bias)) for scale, bias in saved.get("categories", ())),
        )

    def to_dict(self) -> dict[str, Any]:
        """Audits know a model by this, so a part that a model lacks is left out."""
        return {name: value for name, value in asdict(self).items() if value or name != "categories"}

    def probabilities(self, logits: Scores) -> Scores:
        """Of the classes, whose logits come before any categories'."""
        classes = logits.shape[1] - len(self.categories)
        return softmax(self.scale * logits[:, :classes].astype(np.float64) + self.bias)

    def category_probabilities(self, logits: Scores) -> Scores:
        scales, biases = np.reshape(self.categories, (-1, 2)).T
        return sigmoid(scales * logits[:, logits.shape[1] - len(scales) :] + biases)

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
