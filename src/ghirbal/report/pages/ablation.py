"""The report of `ghirbal ablate`."""

from pathlib import Path
from typing import TYPE_CHECKING

from ghirbal.evaluation.verdict import Subject, Verdict
from ghirbal.evaluation.wording import UNDEFINED, percent, points, with_interval
from ghirbal.experiments.ablate.ablation import Ablation
from ghirbal.files import StrPath
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import COLOURS, Plot, draw
from ghirbal.report.parts.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def write_ablation_report(result: Ablation, folder: StrPath, subject: Subject | None = None) -> Path:
    """Write report.html and report.json, and give the page's path."""
    parts = {"verdict": ablation_verdict(result), "table": ablation_table(result), "plots": _plots(result)}
    return write_report(folder, "ablation", result.to_dict(), subject, result=result, **parts)


def ablation_verdict(result: Ablation) -> Verdict:
    full, *others = result.variants
    clear = [(variant.name, variant.change) for variant in others if variant.change and variant.change.is_clear]
    better, worse = (
        [f"{name}: {points(change)} points." for name, change in clear if (change.value > 0) == is_gain]
        for is_gain in (True, False)
    )
    count = f"Variants that differ from it beyond chance: {len(clear)} of {len(others)}."
    advice = "Try the better variants again with another --seed." if better else "Keep the full model."
    headline = f"The full model's macro-F1 is {percent(full.macro_f1)}."
    return Verdict(headline, [count], advice=advice, better=better, worse=worse)


def ablation_table(result: Ablation) -> Table:
    rows = [
        [variant.name]
        + [with_interval(getattr(variant, metric), variant.intervals[metric]) for metric in ("accuracy", "macro_f1")]
        + [points(variant.change) if variant.change else UNDEFINED]
        for variant in result.variants
    ]
    note = "Brackets hold 95% intervals over test posts. They leave out the luck of training: try another --seed."
    return Table("Without each part", ["Variant", "Accuracy", "Macro-F1", "Change in points"], rows, note)


def _plots(result: Ablation) -> list[Plot]:
    changes = {variant.name: variant.change for variant in result.variants if variant.change}

    def paint(axes: Axes) -> None:
        axes.axvline(0, color=COLOURS[-1])
        for row, (name, change) in enumerate(changes.items()):
            axes.plot([100 * end for end in change.interval], [-row, -row], color=COLOURS[1])
            axes.plot(100 * change.value, -row, "o", color=COLOURS[1])
            axes.annotate(name, (0.01, 0.2 - row), xycoords=("axes fraction", "data"))
        axes.set(xlabel="Points of macro-F1", yticks=[], ylim=(0.5 - len(changes), 0.7))

    return [Plot("Change from the full model", draw(paint, (4.0, 1 + 0.4 * len(changes))))] if changes else []
