"""The plots of an evaluation and of training."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import batched

from ghirbal.evaluation import Evaluation
from ghirbal.evaluation.curves import Curve, History
from ghirbal.report.parts.plots import COLOURS, Line, Plot, line_plot


def main_curves(evaluation: Evaluation) -> dict[str, Curve]:
    """Harmful against harmless, then each harmful class and category; else the rarer of two classes, or the largest."""
    if evaluation.detection and evaluation.detection.curve:
        classes = {name: evaluation.per_class[name].curve for name in evaluation.harmful}
        categories = {name: scores.curve for name, scores in evaluation.categories.items() if scores.curve}
        curves = (
            classes if len(classes) == 1 else {"any harmful class": evaluation.detection.curve} | classes
        ) | categories
        return {name: curve for name, curve in curves.items() if curve}
    ranked = sorted(evaluation.per_class.items(), key=lambda item: -item[1].support)
    shown = ranked[1:] if len(ranked) == 2 else ranked[: len(COLOURS)]
    return {name: scores.curve for name, scores in shown if scores.curve}


def compared_plots(evaluations: Mapping[str, Evaluation]) -> list[Plot]:
    """For each class or category, the models' curves in one plot."""
    curves = {model: main_curves(evaluation) for model, evaluation in evaluations.items()}
    if all(evaluation.detection for evaluation in evaluations.values()):
        # Models may name their harmful classes differently, and the first curve is always of all of them.
        curves = {
            model: {name if place else "harmful posts": curve for place, (name, curve) in enumerate(own.items())}
            for model, own in curves.items()
        }
    return [
        replace(plot, title=f"{plot.title}: {about}")
        for about in dict.fromkeys(about for own in curves.values() for about in own)
        for plot in ranking_plots({model: own[about] for model, own in curves.items() if about in own})
    ]


def ranking_plots(curves: Mapping[str, Curve]) -> list[Plot]:
    plots = []
    for group in batched(curves.items(), len(COLOURS), strict=False):
        roc, precision_recall = [], []
        for (name, curve), colour in zip(group, COLOURS, strict=False):
            roc.append(Line(name, [0, *curve.false_positive_rate], [0, *curve.recall], colour))
            precision_recall.append(Line(name, curve.recall, curve.precision, colour))
        plots.append(line_plot("ROC curve", roc, "False-positive rate", "Recall"))
        plots.append(line_plot("Precision against recall", precision_recall, "Recall", "Precision"))
    return plots


def threshold_plots(curves: Mapping[str, Curve]) -> list[Plot]:
    plots = []
    for name, curve in curves.items():
        measures = {"Precision": curve.precision, "Recall": curve.recall, "F1": curve.f1}
        lines = [
            Line(measure, curve.thresholds, values, colour)
            for (measure, values), colour in zip(measures.items(), COLOURS, strict=False)
        ]
        plots.append(line_plot(f"By threshold: {name}", lines, "Threshold on the probability", "Score"))
    return plots


def training_plots(histories: Mapping[str, History]) -> list[Plot]:
    """Loss and accuracy by epoch, for the models that recorded them."""
    plots = []
    for measure in ("loss", "accuracy"):
        lines = [
            Line(f"{name}, {part}", list(points), list(points.values()), colour, dashed=part == "train")
            for (name, history), colour in zip(histories.items(), COLOURS, strict=False)
            for part in ("train", "validation")
            if (points := _points(history, f"{part}_{measure}"))
        ]
        if lines:
            title = measure.capitalize()
            plots.append(line_plot(f"{title} in training", lines, "Epoch", title, steps=True, shares=measure != "loss"))
    return plots


def _points(history: History, name: str) -> dict[int, float]:
    # Epochs are counted through, since each round of adversarial training may number its own from 1.
    return {epoch: value for epoch, record in enumerate(history, 1) if (value := record.get(name)) is not None}
