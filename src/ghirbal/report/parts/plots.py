"""Plots as inline SVG. Text stays text, so the browser shapes Arabic labels and orders them."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Colour-blind readers can tell these apart. None is orange, which means harmful in an explanation.
COLOURS = ("#6b7280", "#0072b2", "#009e73", "#aa4499", "#999933", "#56b4e9", "#000000", "#a8a8a8")
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ghirbal",
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#98a2b3",
    "axes.grid": True,
    "grid.color": "#e8ebf0",
    "xtick.color": "#475467",
    "ytick.color": "#475467",
    "axes.labelcolor": "#475467",
}


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class Plot:
    """What the `plots` template macro shows. The legend is HTML, so it wraps on a narrow screen."""

    title: str
    svg: Markup
    lines: Sequence[Line] = ()


def draw(paint: Callable[[Axes], object], size: tuple[float, float] = (4.0, 2.9)) -> Markup:
    """The SVG of whatever `paint` puts on a pair of axes. The size is in inches."""
    from matplotlib import style
    from matplotlib.figure import Figure

    (width, height), file = size, io.StringIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The glyphs come from the reader's fonts, not from matplotlib's.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(size)
        # Fixed margins: fitting them would draw everything twice.
        paint(figure.add_axes((0.66 / width, 0.5 / height, 1 - 0.88 / width, 1 - 0.62 / height)))
        figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = file.getvalue()
    # Every plot names its groups alike, and ids must be unique in a page.
    return Markup(re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))


def line_plot(
    title: str, lines: Sequence[Line], x_label: str, y_label: str, *, steps: bool = False, shares: bool = True
) -> Plot:
    """The x axis holds whole `steps`, or else shares. The y axis holds `shares`, or else any numbers."""

    def paint(axes: Axes) -> None:
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        for line in lines:
            marker = "o" if len(line.x) <= 12 else ""
            axes.plot(line.x, line.y, "--" if line.dashed else "-", color=line.colour, marker=marker, markersize=3.5)
        axes.set(xlabel=x_label, ylabel=y_label)
        if steps:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        else:
            axes.set_xlim(-0.02, 1.02)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        if shares:
            axes.set_ylim(-0.02, 1.02)
            axes.yaxis.set_major_formatter(PercentFormatter(1))

    return Plot(title, draw(paint), lines)
