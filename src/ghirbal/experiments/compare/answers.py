"""What a model said of some posts, and where that differs from another model or from what must hold."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ghirbal.data import Dataset, label_key
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Targets
from ghirbal.evaluation.differences import Difference, macro_f1_gain
from ghirbal.evaluation.measures import LABELS, Contrast, Measure, contrasts
from ghirbal.evaluation.rates import Mask
from ghirbal.evaluation.scored import Answers, Scored
from ghirbal.models import Model, match_labels
from ghirbal.models.policy import DECISIONS

_EFFECTS = {-1: "broken", 1: "fixed", 0: "neither"}
_DEMANDS = {"catch": "catch", "caught": "catch", "block": "catch", "flag": "catch", "allow": "allow"}


@dataclass(frozen=True)
class Answer:
    """`decision` is allow, review or block, or None for a model with no harmful classes."""

    label: str
    decision: str | None


@dataclass(frozen=True)
class Change:
    """`id` is the post's position in the data, from 0. `effect` is broken, fixed or neither, going by the label.

    `harm` counts the steps that the decision moved the wrong way: 2 for a harmful post that went from block to allow,
    and under 0 for a better decision.
    """

    id: int
    text: str
    label: str
    before: Answer
    after: Answer
    effect: str
    harm: int


@dataclass(frozen=True)
class Changes:
    """`posts` has the gravest change first. `figures` are all that the verdict's gains and losses come from."""

    before: str
    after: str
    macro_f1: Difference
    counts: dict[str, int]
    posts: list[Change]
    figures: list[Contrast]


@dataclass(frozen=True, eq=False)
class Record:
    """What a comparison keeps of a model's answers, once the model is gone."""

    name: str
    # As the data spells them.
    classes: list[str]
    answers: list[Answer]
    targets: Targets
    chosen: Targets
    # These two are None for a model with no harmful classes.
    is_harmful: Mask | None
    flagged: Mask | None
    measures: list[Measure]

    @classmethod
    def of(cls, name: str, scored: Scored, measures: list[Measure]) -> Self:
        harmful, flagged = (scored.is_harmful, scored.flagged) if scored.harmful else (None, None)
        answers = _answers(scored, scored.names)
        return cls(name, scored.names, answers, scored.targets, scored.chosen, harmful, flagged, measures)

    @property
    def right(self) -> Mask:
        right: Mask = self.chosen == self.targets
        return right

    def sorts_like(self, other: Record) -> bool:
        """Whether both divide the posts into the same classes. If not, one has the harder labels to get right."""
        pairs = set(zip(self.targets.tolist(), other.targets.tolist(), strict=True))
        return len(pairs) == len(set(self.targets)) == len(set(other.targets))


@dataclass(frozen=True)
class Breach:
    """`must` is catch, allow, or a label."""

    id: int
    text: str
    must: str
    answer: Answer


def figures_between(before: Record, after: Record, seed: int) -> list[Contrast]:
    alike = before.sorts_like(after)
    return contrasts(before.measures, (one for one in after.measures if alike or one.group != LABELS), seed)


def changes_between(before: Record, after: Record, data: Dataset, ids: Targets, seed: int) -> Changes:
    """`ids` are the posts' positions in the data as it was given."""
    moved = np.array(
        [label_key(old.label) != label_key(new.label) for old, new in zip(before.answers, after.answers, strict=True)]
    )
    gained, harm = after.right.astype(int) - before.right, np.zeros(len(data), int)
    if before.flagged is not None and after.flagged is not None and after.is_harmful is not None:
        wanted = np.where(after.is_harmful, 1, -1)
        harm = wanted * (_strictness(before) - _strictness(after))
        # Models with different classes can only be compared on whether they call a post harmful.
        if set(map(label_key, before.classes)) != set(map(label_key, after.classes)):
            gained = wanted * (after.flagged.astype(int) - before.flagged)
            moved = gained != 0
    is_harmful = np.zeros(len(data), bool) if after.is_harmful is None else after.is_harmful
    rows = sorted(np.flatnonzero(moved | (harm != 0)).tolist(), key=lambda at: (-harm[at], gained[at], ~is_harmful[at]))
    posts = [
        Change(
            int(ids[at]),
            data.texts[at],
            data.labels[at],
            before.answers[at],
            after.answers[at],
            _EFFECTS[gained[at]],
            int(harm[at]),
        )
        for at in rows
    ]
    counts = Counter(post.effect for post in posts)
    gain = macro_f1_gain((before.targets, before.chosen), (after.targets, after.chosen), seed)
    totals = {effect: counts[effect] for effect in _EFFECTS.values()}
    return Changes(before.name, after.name, gain, totals, posts, figures_between(before, after, seed))


def _strictness(record: Record) -> Targets:
    levels = DECISIONS.tolist()
    return np.array([levels.index(answer.decision) for answer in record.answers])


def _answers(answers: Answers, names: list[str]) -> list[Answer]:
    decisions = [None] * len(answers.chosen) if answers.decisions is None else answers.decisions.tolist()
    return [Answer(names[at], decision) for at, decision in zip(answers.chosen, decisions, strict=True)]


def breaches(model: Model, musts: Dataset, label_map: Mapping[str, str] | None) -> list[Breach]:
    """A post is caught when it gets a harmful label, and allowed when it is not even sent to review."""
    demands = {label: _demand(model, label, label_map) for label in set(musts.labels)}
    answers = _answers(Answers.to(musts.texts, model), list(map(str, model.classes_)))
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
