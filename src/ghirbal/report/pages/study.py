"""The report of `ghirbal study`."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ghirbal.attacks import Example
from ghirbal.attacks.audit.side_by_side import MEASURES, Study, correlations, measures
from ghirbal.attacks.audit.stealth import EXPLANATION
from ghirbal.attacks.audit.transfer import AttackLog
from ghirbal.estimators.scores import Scores
from ghirbal.evaluation.verdict import Subject
from ghirbal.evaluation.wording import decimal
from ghirbal.explainers.display import Colour, shade
from ghirbal.files import StrPath
from ghirbal.report.parts.attack_tables import stealth_table
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import COLOURS, Plot, draw
from ghirbal.report.parts.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_AXES = {"words": "Length in words", "confidence": "Confidence", "queries": "Queries", "edits": "Edits"}
_FEWEST_PLOTTED = 5
_MOST_DOTS = 150
_GRID = 40
_EXAMPLES = 3


class HeatMap(NamedTuple):
    """A table, and a colour for each of its figures."""

    table: Table
    colours: list[list[Colour]]


def write_study_report(result: Study, folder: StrPath, subject: Subject | None = None) -> Path:
    """Write report.html and report.json, and give the page's path."""
    sections = [
        {"name": source.name, "successes": len(source.successes), "examples": _examples(source), **_relations(source)}
        for source in result.sources
    ]
    figures = stealth_table(result.figures)
    return write_report(
        folder, "study", result.to_dict(), subject, figures=figures, maps=heat_maps(result), sections=sections
    )


def heat_maps(result: Study) -> list[HeatMap]:
    moved = result.model_transfer
    maps = [
        _heat_map(
            "Between models: success",
            {source: {model: found.success_rate for model, found in row.items()} for source, row in moved.items()},
            "Of each row's successes whose original the column's model labels correctly, the share that fool it too.",
        ),
        _heat_map(
            "Between models: confidence",
            {source: {model: found.confidence for model, found in row.items()} for source, row in moved.items()},
            "The mean probability of the wrong label, where the column's model was fooled.",
        ),
        _heat_map(
            "Between explainers: IoU",
            result.explainer_transfer,
            "Under the column's explainer. A dash means no success, or an audited model that is missing or lacks it.",
        ),
        _heat_map(
            "Between explainers: noise floor",
            result.explainer_noise_floor,
            "The IoU of the same posts, unedited, under two seeds. At 1, the explainer draws nothing at random.",
        ),
    ]
    return [one for one in maps if len(one.table.header) > 1]


def _heat_map(title: str, cells: Mapping[str, Mapping[str, float | None]], note: str = "") -> HeatMap:
    rows = [[name, *(decimal(value, 2) for value in row.values())] for name, row in cells.items()]
    colours = [[shade(value or 0) for value in row.values()] for row in cells.values()]
    return HeatMap(Table(title, ["", *next(iter(cells.values()))], rows, note), colours)


def _examples(source: AttackLog) -> list[Example]:
    """From the most alike explanations to the least, so that the choice flatters nothing."""
    explained = [example for example in source.successes if EXPLANATION in example.extra]
    explained.sort(key=lambda example: -example.extra[EXPLANATION]["iou"])
    places = np.linspace(0, len(explained) - 1, min(_EXAMPLES, len(explained)))
    return [explained[round(place)] for place in places]


def _relations(source: AttackLog) -> dict[str, object]:
    if len(source.successes) < _FEWEST_PLOTTED:
        return {"correlations": None, "densities": []}
    values = measures(source)
    return {
        "correlations": _heat_map("Rank correlations", correlations(values), "Spearman's, over the successes."),
        "densities": [_density_plot(values, x, y) for x, y in combinations(MEASURES, 2)],
    }


def _density_plot(values: Mapping[str, Scores], x: str, y: str) -> Plot:
    (across, x_bells), (up, y_bells) = _bells(values[x]), _bells(values[y])
    density = y_bells @ x_bells.T

    def paint(axes: Axes) -> None:
        axes.contourf(across, up, density / density.max(), [0.05, 0.2, 0.4, 0.6, 0.8, 1], cmap="Blues", vmin=-0.1)
        step = len(values[x]) // _MOST_DOTS + 1
        axes.plot(values[x][::step], values[y][::step], ".", color=COLOURS[1], markersize=2.5)
        axes.set(xlabel=_AXES[x], ylabel=_AXES[y])
        axes.grid(False)

    return Plot(f"{_AXES[y]} against {_AXES[x].lower()}", draw(paint, (4.0, 2.5)))


def _bells(values: Scores) -> tuple[Scores, Scores]:
    """A grid, and a Gaussian on it for each value, as wide as Scott's rule. Unlike SciPy's, it takes a constant."""
    width = (values.std() or 0.1) * len(values) ** (-1 / 6)
    highest = values.max() + width
    grid = np.linspace(max(0, values.min() - width), highest if values.max() >= 1 else min(1, highest), _GRID)
    return grid, np.exp(-(((grid[:, None] - values) / width) ** 2) / 2)
