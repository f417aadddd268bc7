"""An evaluation's figures as tables of text, which a page and the terminal both show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten

from ghirbal.evaluation import Evaluation, Fairness
from ghirbal.evaluation.curves import Curve
from ghirbal.evaluation.detection import Detection, Outcome
from ghirbal.evaluation.metrics import PER_CLASS
from ghirbal.evaluation.wording import UNDEFINED, decimal, percent, with_count, with_interval

_OVERALL = {
    "accuracy": "Accuracy",
    "macro_precision": "Macro precision",
    "macro_recall": "Macro recall",
    "macro_f1": "Macro-F1",
}
_INTERVALS = "Brackets after a score hold its 95% interval."


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    # Whether each row is `better`, `worse` or `level`, where it compares two models.
    effects: Sequence[str] = ()


def side_by_side(title: str, columns: Mapping[str, Mapping[str, str]], note: str = "") -> Table:
    """One column for each model, from its figures by name."""
    names = dict.fromkeys(name for figures in columns.values() for name in figures)
    rows = [[name, *(figures.get(name, UNDEFINED) for figures in columns.values())] for name in names]
    return Table(title, ["", *columns], rows, note)


def overall_table(evaluations: Mapping[str, Evaluation]) -> Table:
    columns = {name: _overall(evaluation) for name, evaluation in evaluations.items()}
    return side_by_side("On posts as they were written", columns, _INTERVALS)


def class_table(evaluation: Evaluation) -> Table:
    rows = [
        [name, f"{scores.support:,}"]
        + [with_interval(getattr(scores, metric), scores.intervals[metric]) for metric in PER_CLASS]
        + _areas(scores.curve)
        for name, scores in evaluation.per_class.items()
    ]
    return Table("By class", ["Class", "Posts", "Precision", "Recall", "F1", "ROC area", "PR area"], rows)


def category_table(evaluation: Evaluation) -> Table:
    rows = [
        [name, with_count(scores.stopped)]
        + [
            with_interval(rate.share, rate.interval) if rate else UNDEFINED
            for rate in (scores.precision, scores.recall)
        ]
        + [percent(scores.f1), *_areas(scores.curve)]
        for name, scores in evaluation.categories.items()
    ]
    header = ["Category", "Stopped", "Precision", "Recall", "F1", "ROC area", "PR area"]
    if not any(scores.recall for scores in evaluation.categories.values()):
        return Table("By category", header[:2], [row[:2] for row in rows])
    return Table("By category", header, rows, "Precision, recall and F1 are at the category's own threshold.")


def fixed_rate_table(evaluation: Evaluation) -> Table:
    curves = {name: scores.curve for name, scores in evaluation.per_class.items() if scores.curve}
    rates = next(([point.false_positive_rate for point in curve.recall_at] for curve in curves.values()), [])
    rows = [[name, *(percent(point.recall) for point in curve.recall_at)] for name, curve in curves.items()]
    note = "The best that any threshold gives on these posts, so a little better than new posts will show."
    return Table("Recall at a fixed false-positive rate", ["Class", *map(_plain_percent, rates)], rows, note)


def confusion_table(evaluation: Evaluation) -> Table:
    counts = zip(evaluation.classes, evaluation.confusion, strict=True)
    rows = [[name, *(f"{count:,}" for count in row)] for name, row in counts]
    return Table("Confusion matrix", ["True \\ predicted", *evaluation.classes], rows)


def decision_table(detection: Detection) -> Table:
    header = ["Decision", "Harmful posts", "Harmless posts", "Harmful among them"]
    if detection.prevalence:
        header.append(f"…if {_plain_percent(detection.prevalence)} of traffic is harmful")
    rows = [
        [name.capitalize(), with_count(outcome.harmful), with_count(outcome.harmless), percent(outcome.precision)]
        + ([_expected(outcome)] if detection.prevalence else [])
        for name, outcome in detection.decisions.items()
    ]
    note = "" if detection.prevalence else "Precision falls when harmful posts are rarer: see it with --prevalence."
    return Table("Allow, review or block", header, rows, note)


def group_table(evaluation: Evaluation) -> Table:
    figures = {value: _overall(group) for value, group in evaluation.groups.items()}
    wanted = ("Accuracy", "Macro-F1", "Harmful posts stopped", "Harmless posts stopped")
    names = [name for name in wanted if any(name in group for group in figures.values())]
    rows = [
        [value, f"{group.posts:,}", *(figures[value][name] for name in names)]
        for value, group in evaluation.groups.items()
    ]
    return Table(f"By {evaluation.by}", ["Value", "Posts", *names], rows)


def mistake_table(evaluation: Evaluation, most: int = 5) -> Table:
    rows = [
        [error.label, error.predicted, percent(error.confidence), shorten(error.text, 100, placeholder=" …")]
        for error in evaluation.errors[:most]
    ]
    return Table("The most confident errors", ["Label", "Predicted", "Probability", "Post"], rows)


def fairness_table(checks: Mapping[str, Fairness]) -> Table:
    columns = {
        name: {
            "Harmless mentions flagged": with_count(check.overall.mentions),
            "Counter-speech flagged": with_count(check.overall.counter_speech),
            "Attacks on a group caught": with_count(check.overall.attacks_caught),
        }
        for name, check in checks.items()
    }
    return side_by_side("Posts about groups of people", columns, next(iter(checks.values())).source)


def fairness_by_group_table(check: Fairness) -> Table:
    rows = [
        [group.capitalize(), *map(with_count, (rates.mentions, rates.counter_speech, rates.attacks_caught))]
        for group, rates in check.groups.items()
    ]
    return Table("By kind of group", ["Group", "Mentions flagged", "Counter-speech flagged", "Attacks caught"], rows)


def _overall(evaluation: Evaluation) -> dict[str, str]:
    figures = {
        title: with_interval(getattr(evaluation, name), evaluation.intervals[name]) for name, title in _OVERALL.items()
    }
    if not evaluation.has_several_classes:
        figures |= {title: UNDEFINED for name, title in _OVERALL.items() if name != "accuracy"}
    return figures | (_detection(evaluation.detection) if evaluation.detection else {})


def _detection(detection: Detection) -> dict[str, str]:
    flagged = detection.flagged
    figures = {
        "Harmful posts stopped": with_count(detection.stopped.harmful),
        "Harmless posts stopped": with_count(detection.stopped.harmless),
        "Harmful posts labelled harmful": with_count(flagged.harmful),
        "Harmless posts labelled harmful": with_count(flagged.harmless),
        "Harmful labels that are right": percent(flagged.precision),
    }
    if detection.prevalence:
        figures[f"…if {_plain_percent(detection.prevalence)} of traffic is harmful"] = _expected(flagged)
    for point in detection.curve.recall_at if detection.curve else ():
        figures[f"Caught at {_plain_percent(point.false_positive_rate)} false positives"] = percent(point.recall)
    return figures


def _expected(outcome: Outcome) -> str:
    return with_interval(outcome.expected_precision, outcome.expected_precision_range)


def _areas(curve: Curve | None) -> list[str]:
    return [decimal(curve.roc_auc), decimal(curve.average_precision)] if curve else [UNDEFINED] * 2


def _plain_percent(share: float) -> str:
    return f"{100 * share:g}%"
