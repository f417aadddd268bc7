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
from ghirbal.evaluation.curves import Curve, trace_curve
from ghirbal.evaluation.detection import Detection, check_prevalence, detect
from ghirbal.evaluation.metrics import PER_CLASS, confusion_matrix, interval_of, measure, value_of
from ghirbal.evaluation.rates import Interval
from ghirbal.models import Model, ModelSource, Predictions, harmful_classes, load, match_data
from ghirbal.models.policy import Policy
from ghirbal.progress import track
from ghirbal.text.packed import chunks

FALSE_POSITIVE_RATES = (0.01, 0.05, 0.1)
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
    confusion: list[list[int]] = field(repr=False)
    detection: Detection | None = field(repr=False)
    errors: list[Mistake] = field(repr=False)
    by: str | None = None
    groups: dict[str, Evaluation] = field(default_factory=dict, repr=False)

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
    policy = model.policy_
    if harmful is not None:
        policy = replace(policy, harmful=harmful_classes(model.classes_, harmful))
    check_prevalence(prevalence, policy.harmful)
    targets, groups = match_data(model, data, label_map), {} if by is None else _group(data, by)
    found = Predictions.joined([model.classify(chunk) for chunk in track(chunks(data.texts), "Scoring")])
    scored = _Scored(model, policy, data.texts, targets, found, prevalence, false_positive_rates, seed)
    return replace(
        scored.evaluate(np.arange(len(data))),
        by=None if by is None else str(by),
        groups={value: scored.evaluate(np.array(rows)) for value, rows in groups.items()},
    )


def evaluate_predictions(model: Model, texts: list[str], targets: Targets, found: Predictions, seed: int) -> Evaluation:
    """For posts that the model has already classified."""
    scored = _Scored(model, model.policy_, texts, targets, found, None, FALSE_POSITIVE_RATES, seed)
    return scored.evaluate(np.arange(len(texts)))


def _group(data: Dataset, by: Column) -> dict[str, list[int]]:
    """Each value's rows, largest group first. Values that differ only by case or spaces are one."""
    values = data.column(by)
    spellings = usual_spellings(values)
    groups: dict[str, list[int]] = {}
    for row, value in enumerate(values):
        groups.setdefault(spellings[value] or "(empty)", []).append(row)
    if len(groups) > MAX_GROUPS:
        raise InputError(f"--by {by} makes {len(groups):,} groups; the limit is {MAX_GROUPS}. Is it the right column?")
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


@dataclass(frozen=True)
class _Scored:
    """Posts scored once, of which any part can be evaluated."""

    model: Model
    policy: Policy
    texts: list[str]
    targets: Targets
    found: Predictions
    prevalence: float | None
    false_positive_rates: Sequence[float]
    seed: int

    def evaluate(self, rows: Targets) -> Evaluation:
        classes, chosen = list(map(str, self.model.classes_)), self.policy.choose(self.found.probabilities[rows])
        confusion = confusion_matrix(self.targets[rows], chosen, len(classes))
        measured = measure(confusion, self.seed)
        overall: dict[str, Any] = {name: value_of(measured[name]) for name in _OVERALL}
        return Evaluation(
            posts=len(rows),
            classes=classes,
            harmful=[classes[position] for position in self.policy.harmful],
            **overall,
            intervals={name: interval_of(measured[name]) for name in _OVERALL},
            per_class={name: self._class_scores(rows, position, measured) for position, name in enumerate(classes)},
            confusion=confusion.tolist(),
            detection=self._detection(rows) if self.policy.harmful else None,
            errors=self._most_confident_errors(rows, chosen, classes),
        )

    def _class_scores(self, rows: Targets, position: int, measured: dict[str, Scores]) -> ClassScores:
        positive = self.targets[rows] == position
        return ClassScores(
            support=int(positive.sum()),
            **{name: value_of(measured[name][:, position]) for name in PER_CLASS},
            intervals={name: interval_of(measured[name][:, position]) for name in PER_CLASS},
            curve=trace_curve(positive, self.found.probabilities[rows, position], self.false_positive_rates),
        )

    def _detection(self, rows: Targets) -> Detection:
        settings = self.policy, self.prevalence, self.false_positive_rates
        # The decision thresholds were set for the model's own harmful classes, and mean nothing for others.
        decisions = self.found.decisions if self.policy == self.model.policy_ else None
        probabilities, decided = self.found.probabilities[rows], None if decisions is None else decisions[rows]
        return detect(probabilities, self.targets[rows], *settings, decided)

    def _most_confident_errors(self, rows: Targets, chosen: Targets, classes: list[str]) -> list[Mistake]:
        wrong = chosen != self.targets[rows]
        rows, chosen = rows[wrong], chosen[wrong]
        confidence = self.found.probabilities[rows, chosen]
        worst = np.argsort(-confidence, kind="stable")[:_ERRORS_KEPT]
        return [
            Mistake(row, self.texts[row], classes[self.targets[row]], classes[label], sure)
            for row, label, sure in zip(*(part[worst].tolist() for part in (rows, chosen, confidence)), strict=True)
        ]
