"""What an explainer found in one post."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores
from ghirbal.explainers.display import HARM, NEUTRAL, Palette, direction, forces, macros, weighted_html
from ghirbal.explainers.words import Span
from ghirbal.models import RuleMatch, match_labels

# The weights of these methods are steps of probability from the base.
_ADDITIVE = ("shap", "lime")


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """`score`, `base` and `weights` belong to `label`: the model's answer, unless `of` chose another class."""

    text: str
    method: str
    spans: list[Span]
    classes: list[Any]
    # One value, or one row of word weights, for each class.
    class_scores: Scores
    class_bases: Scores
    class_weights: Scores
    # Positions among the classes.
    predicted: int
    explained: int
    # As `Model.classify` gives them: the decision, any reason for review, and the post as it was read.
    decision: str | None = None
    reason: str | None = None
    reading: str | None = None
    # The positions of the harmful classes.
    harmful: tuple[int, ...] = ()
    rules: tuple[RuleMatch, ...] = ()

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @property
    def label(self) -> Any:
        return self.classes[self.explained]

    @property
    def score(self) -> float:
        return float(self.class_scores[self.explained])

    @property
    def base(self) -> float:
        return float(self.class_bases[self.explained])

    @property
    def weights(self) -> Scores:
        weights: Scores = self.class_weights[self.explained]
        return weights

    @property
    def harm_weights(self) -> Scores | None:
        """Each word's push towards any harmful class. None without one, and for attention, which has no side."""
        if not self.harmful or self.method == "attention":
            return None
        weights: Scores = self.class_weights[list(self.harmful)].sum(axis=0)
        return weights

    def of(self, label: Any) -> Self:
        """The same explanation, for another class."""
        return replace(self, explained=class_position(self.classes, label))

    def top(self, count: int = 10) -> list[tuple[str, float]]:
        """The words that weigh most, for the label or against it."""
        words, order = self.words, np.argsort(-np.abs(self.weights), kind="stable")
        return [(words[at], float(self.weights[at])) for at in order[:count]]

    def to_dict(self) -> dict[str, Any]:
        names = [str(name) for name in self.classes]
        every_class = zip(names, self.class_scores, self.class_bases, self.class_weights.tolist(), strict=True)
        return {
            "text": self.text,
            "method": self.method,
            "label": names[self.explained],
            "predicted": names[self.predicted],
            "decision": self.decision,
            "reason": self.reason,
            "reading": self.reading,
            **({"rules": [match._asdict() for match in self.rules]} if self.rules else {}),
            "score": self.score,
            "base": self.base,
            "words": self.words,
            "spans": self.spans,
            "weights": self.weights.tolist(),
            "classes": {
                name: {"score": float(score), "base": float(base), "weights": weights}
                for name, score, base, weights in every_class
            },
        }

    def __repr__(self) -> str:
        words = ", ".join(f"{word!r} {weight:+.3f}" for word, weight in self.top(5))
        return f"<{self.method} explanation of {self.label!r} ({self.score:.3f}): {words or 'no words'}>"

    def _repr_html_(self) -> str:
        return explanation_html(self)


def colouring(explanation: Explanation) -> tuple[list[float], Palette]:
    """Words are coloured by harm where the model has harmful classes, and else by the class explained."""
    harm = explanation.harm_weights
    return (explanation.weights.tolist(), NEUTRAL) if harm is None else (harm.tolist(), HARM)


def explanation_html(explanation: Explanation) -> str:
    """The coloured words, then a force plot for each class: the explained class first, then the likeliest."""
    order = sorted(
        range(len(explanation.classes)), key=lambda at: (at != explanation.explained, -explanation.class_scores[at])
    )
    tints, palette = colouring(explanation)
    words = weighted_html(explanation.text, explanation.spans, tints, palette is HARM)
    plots = [_force_plot(explanation, at, tints) for at in order]
    html: str = macros().explanation(explanation, words, plots, direction(explanation.text), palette)
    return html


def _force_plot(explanation: Explanation, at: int, tints: list[float]) -> dict[str, Any]:
    words, weights = explanation.words, explanation.class_weights[at]
    towards, away = (forces(words, weights.tolist(), tints, sign) for sign in (1, -1))
    return {
        "label": explanation.classes[at],
        "score": explanation.class_scores[at],
        "base": explanation.class_bases[at],
        "end": explanation.class_bases[at] + np.sum(weights),
        "additive": explanation.method in _ADDITIVE,
        "towards": towards,
        "away": away,
    }


def class_position(classes: list[Any], label: Any) -> int:
    try:
        return int(match_labels(classes, [label], numbered=True)[0])
    except InputError:
        raise InputError(f"The model has no class {label!r}. It has: {', '.join(map(str, classes))}.") from None
