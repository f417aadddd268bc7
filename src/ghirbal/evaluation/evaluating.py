"""`evaluate` and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ghirbal.data import Dataset, DataSource, read
from ghirbal.data.labels import usual_spellings
from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.categories import CategoryScores, score_categories
from ghirbal.evaluation.curves import FALSE_POSITIVE_RATES, Curve, trace_curve
from ghirbal.evaluation.detection import Detection, check_prevalence, detect
from ghirbal.evaluation.metrics import PER_CLASS, confusion_matrix, interval_of, measure, value_of
from ghirbal.evaluation.rates import Interval
from ghirbal.evaluation.scored import Scored, harmful_positions
from ghirbal.evaluation.unseen import SeenPosts, unseen_rows
from ghirbal.models import ModelSource, load

MAX_GROUPS = 200
_ERRORS_KEPT = 10
_OVERALL = ("accuracy", "macro_precision", "macro_recall", "macro_f1")


@dataclass(frozen=True)
class ClassScores:
    """None is undefined: the recall of a class with no posts, or the precision of one never predicted."""

    support: int
    precision: float | None
    recall: float | None
    f1: float | None
    intervals: dict[str, Interval | None]
    curve: Curve | None


@dataclass(frozen=True)
class Mistake:
    """`id` is the post's position in the data, from 0."""

    id: int
    text: str
    label: str
    predicted: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Shares run from 0 to 1. `confusion` has a row for each true class, in the order of `classes`."""

    format: int = 1
    posts: int
    classes: list[str]
    harmful: list[str]
    accuracy: float
    macro_precision: float
    macro_recall: float
    macro_f1: float
    intervals: dict[str, Interval | None] = field(repr=False)
    per_class: dict[str, ClassScores] = field(repr=False)
    categories: dict[str, CategoryScores] = field(repr=False)
    confusion: list[list[int]] = field(repr=False)
    detection: Detection | None = field(repr=False)
    errors: list[Mistake] = field(repr=False)
    seen: SeenPosts | None = None
    by: str | None = None
    groups: dict[str, Evaluation] = field(default_factory=dict, repr=False)

    @property
    def has_several_classes(self) -> bool:
        """With posts of one class, a mean over the classes says nothing."""
        return sum(scores.support > 0 for scores in self.per_class.values()) > 1

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate(
    model: ModelSource,
    data: DataSource,
    *,
    by: Column | None = None,
    prevalence: float | None = None,
    label_map: Mapping[str, str] | None = None,
    harmful: Sequence[str] | None = None,
    false_positive_rates: Sequence[float] = FALSE_POSITIVE_RATES,
    seed: int = 0,
) -> Evaluation:
    """Measure a model on labelled posts.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        data: Labelled posts: a file, or anything else that `read` takes.
        by: A column. The model is measured again for each of its values.
        prevalence: The share of harmful posts that you expect in real traffic.
        label_map: For each of the data's labels that the model does not know, its class.
        harmful: The harmful classes, in place of the model's own choice.
        false_positive_rates: The shares of harmless posts flagged at which recall is reported.
        seed: The same seed gives the same result.
    """
    model, data = load(model), read(data)
    if not len(data):
        raise InputError("There are no posts to evaluate on.")
    if not all(0 <= rate <= 1 for rate in false_positive_rates):
        raise InputError("A false-positive rate is a share from 0 to 1, such as 0.01 for 1%.")
    check_prevalence(prevalence, harmful_positions(model, harmful))
    unseen, seen = unseen_rows(model.has_seen(data.texts))
    groups = {} if by is None else _group(data, by, unseen)
    evaluator = Evaluator(Scored.of(model, data, label_map, harmful), seed, prevalence, false_positive_rates)
    return replace(
        evaluator.evaluate(unseen),
        seen=seen,
        by=None if by is None else str(by),
        groups={value: evaluator.evaluate(np.array(rows)) for value, rows in groups.items()},
    )


def _group(data: Dataset, by: Column, rows: Targets) -> dict[str, list[int]]:
    """Each value's rows, largest group first. Values that differ only by case or spaces are one."""
    values = data.column(by)
    spellings = usual_spellings(values)
    groups: dict[str, list[int]] = {}
    for row in rows.tolist():
        groups.setdefault(spellings[values[row]] or "(empty)", []).append(row)
    if len(groups) > MAX_GROUPS:
        raise InputError(f"--by {by} makes {len(groups):,} groups; the limit is {MAX_GROUPS}. Is it the right column?")
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


@dataclass(frozen=True)
class Evaluator:
    """Posts scored once, of which any part can be evaluated."""

    scored: Scored
    seed: int = 0
    prevalence: float | None = None
    false_positive_rates: Sequence[float] = FALSE_POSITIVE_RATES

    def evaluate(self, rows: Targets | None = None) -> Evaluation:
        scored, classes = self.scored, list(map(str, self.scored.model.classes_))
        rows = np.arange(len(scored.data)) if rows is None else rows
        confusion = confusion_matrix(scored.targets[rows], scored.chosen[rows], len(classes))
        measured = measure(confusion, self.seed)
        overall: dict[str, Any] = {name: value_of(measured[name]) for name in _OVERALL}
        return Evaluation(
            posts=len(rows),
            classes=classes,
            harmful=[classes[position] for position in scored.harmful],
            **overall,
            intervals={name: interval_of(measured[name]) for name in _OVERALL},
            per_class={name: self._class_scores(rows, position, measured) for position, name in enumerate(classes)},
            categories=self._category_scores(rows) if scored.harmful else {},
            confusion=confusion.tolist(),
            detection=detect(scored, rows, self.prevalence, self.false_positive_rates) if scored.harmful else None,
            errors=self._most_confident_errors(rows, classes),
        )

    def _class_scores(self, rows: Targets, position: int, measured: dict[str, Scores]) -> ClassScores:
        positive = self.scored.targets[rows] == position
        return ClassScores(
            support=int(positive.sum()),
            **{name: value_of(measured[name][:, position]) for name in PER_CLASS},
            intervals={name: interval_of(measured[name][:, position]) for name in PER_CLASS},
            curve=trace_curve(positive, self.scored.found.probabilities[rows, position], self.false_positive_rates),
        )

    def _category_scores(self, rows: Targets) -> dict[str, CategoryScores]:
        truth, policy = (
            {name: shares[rows] for name, shares in self.scored.categories.items()},
            self.scored.model.policy_,
        )
        found = {
            name: (probabilities[rows], policy.category_threshold(position))
            for position, (name, probabilities) in enumerate(self.scored.found.categories.items())
        }
        return score_categories(truth, found, self.scored.stopped[rows], self.false_positive_rates)

    def _most_confident_errors(self, rows: Targets, classes: list[str]) -> list[Mistake]:
        texts, targets, chosen = self.scored.data.texts, self.scored.targets, self.scored.chosen
        rows = rows[chosen[rows] != targets[rows]]
        confidence = self.scored.found.probabilities[rows, chosen[rows]]
        worst = np.argsort(-confidence, kind="stable")[:_ERRORS_KEPT]
        return [
            Mistake(row, texts[row], classes[targets[row]], classes[chosen[row]], sure)
            for row, sure in zip(rows[worst].tolist(), confidence[worst].tolist(), strict=True)
        ]
