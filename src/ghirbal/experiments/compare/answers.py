"""What a model said of some posts, and where that differs from another model or from what must hold."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ghirbal.data import Dataset, label_key
from ghirbal.errors import InputError
from ghirbal.evaluation.differences import Difference, difference
from ghirbal.models import Model, Predictions, match_labels

_DEMANDS = {"catch": "catch", "caught": "catch", "block": "catch", "flag": "catch", "allow": "allow"}


@dataclass(frozen=True)
class Answer:
    """`decision` is allow, review or block, or None for a model with no harmful classes."""

    label: str
    decision: str | None

    @classmethod
    def all_of(cls, model: Model, found: Predictions, names: list[str]) -> list[Self]:
        chosen = model.policy_.choose(found.probabilities)
        decisions = [None] * len(chosen) if found.decisions is None else found.decisions.tolist()
        return [cls(names[at], decision) for at, decision in zip(chosen, decisions, strict=True)]

    def differs_from(self, other: Answer) -> bool:
        both_decide = self.decision and other.decision
        return self.label != other.label or bool(both_decide and self.decision != other.decision)


@dataclass(frozen=True)
class Change:
    """`id` is the post's position in the data, from 0. `effect` is broken, fixed or neither, going by the label."""

    id: int
    text: str
    label: str
    before: Answer
    after: Answer
    effect: str


@dataclass(frozen=True)
class Changes:
    before: str
    after: str
    macro_f1: Difference
    counts: dict[str, int]
    posts: list[Change]


@dataclass(frozen=True)
class Breach:
    """`must` is catch, allow, or a label."""

    id: int
    text: str
    must: str
    answer: Answer


def changes_between(before: str, after: str, answers: Mapping[str, list[Answer]], data: Dataset, seed: int) -> Changes:
    posts = []
    for row, (label, old, new) in enumerate(zip(data.labels, answers[before], answers[after], strict=True)):
        if new.differs_from(old):
            effect = ("neither", "fixed", "broken")[(new.label == label) - (old.label == label)]
            posts.append(Change(row, data.texts[row], label, old, new, effect))
    counts = Counter(post.effect for post in posts)
    labels = ([answer.label for answer in answers[name]] for name in (before, after))
    gain = difference(data.labels, next(labels), next(labels), seed)
    return Changes(before, after, gain, {effect: counts[effect] for effect in ("broken", "fixed", "neither")}, posts)


def breaches(model: Model, musts: Dataset, label_map: Mapping[str, str] | None) -> list[Breach]:
    """A post is caught when it gets a harmful label, and allowed when it is not even sent to review."""
    demands = {label: _demand(model, label, label_map) for label in set(musts.labels)}
    answers = Answer.all_of(model, model.classify(musts.texts), list(map(str, model.classes_)))
    harmful = model.harmful_

    def meets(answer: Answer, must: str) -> bool:
        if not harmful:
            return answer.label == must
        return answer.label in harmful if must == "catch" else answer.decision == "allow"

    cases = enumerate(zip(musts.texts, map(demands.__getitem__, musts.labels), answers, strict=True))
    return [Breach(row, text, must, answer) for row, (text, must, answer) in cases if not meets(answer, must)]


def _demand(model: Model, label: str, label_map: Mapping[str, str] | None) -> str:
    word = _DEMANDS.get(label_key(label).removeprefix("must").strip(" -_"))
    if word and model.policy_.harmful:
        return word
    try:
        position = int(match_labels(model.classes_, [label], label_map, model.numbered_)[0])
    except InputError as error:
        classes = ", ".join(map(str, model.classes_))
        advice = "Name the harmful classes with --harmful" if word else f"Write catch, allow or a class ({classes})"
        raise InputError(f"A post in the must file is marked {label!r}. {advice}.") from error
    if not model.policy_.harmful:
        return str(model.classes_[position])
    return "catch" if np.isin(position, model.policy_.harmful) else "allow"
