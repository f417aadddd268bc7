"""From scores to probabilities, labels and allow/review/block decisions."""

from bisect import bisect_right
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores, Targets, harm_margin, log_of, sigmoid, softmax

DECISIONS = np.array(["allow", "review", "block"])
# The shares of posts at which `Policy.risk_quantiles` are taken.
RISK_SHARES = np.linspace(0, 1, 101)

# Audits know a model by its policy, so these are left out of one that lacks them.
_OPTIONAL = ("categories", "harmful_from", "risk_quantiles")
# A risk that equals the threshold is harmful, whatever the rounding.
_TIE = 1e-12


class Validation(NamedTuple):
    """The held-out training posts that a policy rests on, and its macro-F1 on them."""

    posts: int
    harmless_posts: int
    macro_f1: float


class Category(NamedTuple):
    """A category's probability is sigmoid(scale * logit + bias). The defaults leave an outside model's as it is."""

    scale: float = 1.0
    bias: float = 0.0
    # Counting the posts above this as having the category gave the best F1.
    threshold: float = 0.5
    # A new post without the category exceeds each of `levels` with at most the chance beside it in `budgets`.
    budgets: tuple[float, ...] = ()
    levels: tuple[float, ...] = ()

    @classmethod
    def from_list(cls, saved: list[Any]) -> Self:
        scale, bias, threshold, budgets, levels = saved + list(cls())[len(saved) :]
        if len(budgets) != len(levels):
            raise TypeError("a category's budgets do not fit its levels")
        return cls(float(scale), float(bias), float(threshold), tuple(map(float, budgets)), tuple(map(float, levels)))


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
    categories: tuple[Category, ...] = ()
    # If given, the label is a harmful class from this risk up, and `offsets` only choose among the classes of a side.
    harmful_from: float | None = None
    # The risks of all the posts that the thresholds were set on, at each of `RISK_SHARES`.
    risk_quantiles: tuple[float, ...] = ()

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(
            tuple(map(int, saved["harmful"])),
            float(saved["scale"]),
            tuple(map(float, saved["bias"])),
            tuple(map(float, saved["offsets"])),
            float(saved["review_above"]),
            float(saved["block_above"]),
            tuple(map(Category.from_list, saved.get("categories", ()))),
            float(saved["harmful_from"]) if "harmful_from" in saved else None,
            tuple(map(float, saved.get("risk_quantiles", ()))),
        )

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or name not in _OPTIONAL}

    def probabilities(self, logits: Scores) -> Scores:
        """Of the classes, whose logits come before any categories'."""
        classes = logits.shape[1] - len(self.categories)
        return softmax(self.scale * logits[:, :classes].astype(np.float64) + self.bias)

    def category_probabilities(self, logits: Scores) -> Scores:
        scales, biases = np.reshape([(one.scale, one.bias) for one in self.categories], (-1, 2)).T
        return sigmoid(scales * logits[:, logits.shape[1] - len(scales) :] + biases)

    def category_threshold(self, position: int, budget: float | None = None) -> float:
        """A post has the category at `position` when its probability is above this.

        At most the share `budget` of the posts without the category are above it. It is 1 where too few such posts were
        seen to show that. With no budget, it is the threshold with the best F1.
        """
        category = self.categories[position]
        if budget is None:
            return category.threshold
        return (1.0, *category.levels)[bisect_right(category.budgets, budget)]

    def preferences(self, probabilities: Scores) -> Scores:
        """Log-scale scores whose largest is the label. Attacks climb these, since they include the threshold."""
        preferences = log_of(probabilities) + self.offsets
        if self.harmful_from is not None and self.harmful:
            rest = np.delete(probabilities, self.harmful, axis=1).sum(axis=1)
            lead = log_of(self.risk(probabilities) * (1 - self.harmful_from)) - log_of(rest * self.harmful_from) + _TIE
            preferences[:, list(self.harmful)] += (lead - harm_margin(preferences, self.harmful))[:, None]
        return preferences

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
