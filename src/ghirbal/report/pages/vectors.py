"""The reports of `ghirbal vectors evaluate` and `plot`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from ghirbal.evaluation.wording import decimal, percent
from ghirbal.explainers.display import without_controls
from ghirbal.files import StrPath
from ghirbal.report.parts.page import write_report
from ghirbal.report.parts.plots import COLOURS, Line, Plot, draw
from ghirbal.report.parts.tables import Table, side_by_side
from ghirbal.vectors.comparison import Findings
from ghirbal.vectors.quality import Point, Score, WordMap

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Maps = Mapping[str, Mapping[str, WordMap]]

_COLOURS = (*COLOURS, "#6b3fa0")
_SIZE = (6.0, 5.0)
# A label's line, and one of its letters, as shares of the map's height and width.
_LINE, _LETTER = 0.032, 0.011


def write_vectors_report(findings: Sequence[Findings], folder: StrPath) -> Path:
    """Write report.html and report.json, and give the page's path."""
    maps = {found.name: found.maps for found in findings}
    results = {"sets": [asdict(found) for found in findings]}
    return write_report(folder, "vectors", results, findings=findings, overview=overview(findings), maps=_plots(maps))


def write_maps_report(maps: Maps, folder: StrPath) -> Path:
    return write_report(
        folder, "vectors", maps_as_data(maps), findings=[], overview=clustering(maps), maps=_plots(maps)
    )


def maps_as_data(maps: Maps) -> dict[str, object]:
    sets = [{"name": name, "maps": {title: asdict(one) for title, one in own.items()}} for name, own in maps.items()]
    return {"sets": sets}


def overview(findings: Sequence[Findings]) -> Table:
    note = "Brackets give how much of a list the set knows. Scores on different parts of a list do not compare well."
    return side_by_side("Side by side", {found.name: _figures(found) for found in findings}, note)


def clustering(maps: Maps) -> Table:
    return side_by_side("Side by side", {name: _silhouettes(own) for name, own in maps.items()})


def neighbour_table(found: Findings) -> Table:
    rows = [[word, " | ".join(near) or "not known"] for word, near in found.neighbours.items()]
    return Table(f"Neighbours in {found.name}", ["Word", "Nearest first"], rows)


def _figures(found: Findings) -> dict[str, str]:
    figures = {"Words": f"{found.words:,}", "Emoji among them": f"{found.emoji:,}"}
    figures |= {"Dimensions": str(found.dim), "Profile": found.profile}
    if found.coverage:
        figures["Tokens of the data covered"] = percent(found.coverage.tokens)
        figures["Distinct tokens covered"] = percent(found.coverage.distinct)
    figures["Word similarity, Spearman"] = decimal(found.similarity.value) + _known(found.similarity)
    figures["Analogies answered"] = percent(found.analogies.value) + _known(found.analogies)
    return figures | _silhouettes(found.maps)


def _silhouettes(maps: Mapping[str, WordMap]) -> dict[str, str]:
    return {
        f"{title}, silhouette": decimal(one.silhouette.value) + _known(one.silhouette) for title, one in maps.items()
    }


def _known(score: Score) -> str:
    return f" ({score.known:,} of {score.asked:,})"


def _plots(maps: Maps) -> dict[str, list[tuple[Plot, WordMap]]]:
    """For each list of words, every set's map. A kind has the same colour in all of them."""
    plots = {}
    for title in next(iter(maps.values())):
        kinds = dict.fromkeys(point.kind for own in maps.values() for point in own[title].points)
        colours = dict(zip(kinds, cycle(_COLOURS), strict=False))
        plots[title] = [(_plot(name, own[title].points, colours), own[title]) for name, own in maps.items()]
    return plots


def _plot(name: str, points: Sequence[Point], colours: Mapping[str, str]) -> Plot:
    def paint(axes: Axes) -> None:
        axes.set(xticks=[], yticks=[], xlim=(-0.04, 1.16), ylim=(-0.08, 1.08), frame_on=False, position=(0, 0, 1, 1))
        xs, ys = _scaled([point.x for point in points]), _scaled([point.y for point in points])
        axes.scatter(xs, ys, s=14, c=[colours[point.kind] for point in points])
        placed = [(x - _LETTER / 2, y, _LETTER) for x, y in zip(xs, ys, strict=True)]
        for point, x, y in zip(points, xs, ys, strict=True):
            placed.append(_free_place(x + _LETTER, y, _LETTER * (len(point.word) + 1), placed))
            left, height, _ = placed[-1]
            axes.plot([x, left], [y, height], color=colours[point.kind], linewidth=0.4)
            axes.text(left, height, without_controls(point.word), color=colours[point.kind], va="center")

    return Plot(name, draw(paint, _SIZE), [Line(kind, (), (), colour) for kind, colour in colours.items()])


def _scaled(values: Sequence[float]) -> list[float]:
    low, high = min(values, default=0), max(values, default=0)
    return [(value - low) / (high - low or 1) for value in values]


def _free_place(
    x: float, y: float, width: float, placed: Sequence[tuple[float, float, float]]
) -> tuple[float, float, float]:
    """The nearest height at which a label covers no earlier one."""
    taken = [height for left, height, other in placed if left < x + width and x < left + other]
    heights = (y + step * _LINE / 2 for step in sorted(range(-12, 13), key=abs))
    free = (height for height in heights if -0.06 < height < 1.06 and all(abs(height - at) >= _LINE for at in taken))
    return x, next(free, y), width
