"""A verdict in the terminal: whole, or cut to one screen that ends with the report's path."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING

from ghirbal.cli.options import printable

if TYPE_CHECKING:
    from ghirbal.evaluation.verdict import Verdict
    from ghirbal.report.parts.figures import Ladder

_COLUMNS, _LINES = 80, 20
_STEP_COLUMNS = 56


@dataclass(frozen=True, eq=False)
class _Block:
    """Sentences under a title; or, with no title, on their own."""

    title: str
    sentences: Sequence[str]

    def lines(self, shown: int | None = None) -> list[str]:
        kept = self.sentences[:shown]
        if not self.title or not self.sentences:
            return [line for sentence in kept for line in _wrapped(sentence)]
        if not kept:
            return [f"{self.title}: {len(self.sentences)}, listed in the report."]
        count = f" ({len(kept)} of {len(self.sentences)} shown)" if len(kept) < len(self.sentences) else ""
        return [f"{self.title}{count}:", *(line for one in kept for line in _wrapped(one, "- ", "  "))]

    def within(self, room: int) -> list[str]:
        """As many sentences as fit. A title always stays, to count those that do not."""
        fitting = (shown for shown in range(len(self.sentences), 0, -1) if len(self.lines(shown)) <= room)
        return self.lines(next(fitting, 0))


def print_verdict(verdict: Verdict) -> None:
    print(*_opening(verdict), *(line for block in _blocks(verdict) for line in block.lines()), sep="\n")


def print_summary(verdict: Verdict, ladder: Ladder, report: Path, losses_first: bool = True) -> None:
    """The advice always fits. Then come the losses, the figures and the rest, as long as there is room."""
    opening, ending = _opening(verdict), f"Report: {printable(report)}"
    worse, maybe, better, notes = _blocks(verdict)
    figures = _Block("", [])
    order = [worse, figures, maybe, better, notes] if losses_first else [figures, notes, worse]
    kept = {block: block.lines(0) for block in order}
    for block in order:
        room = _LINES - len(opening) - 1 - sum(len(lines) for other, lines in kept.items() if other is not block)
        kept[block] = _ladder_lines(ladder, room) if block is figures else block.within(room)
    print(*opening, *(line for lines in kept.values() for line in lines), ending, sep="\n")


def _opening(verdict: Verdict) -> list[str]:
    command = _command_lines(verdict.command) if verdict.command else []
    return [*_wrapped(verdict.headline), *_wrapped(verdict.advice.removesuffix(verdict.command)), *command]


def _blocks(verdict: Verdict) -> list[_Block]:
    return [
        _Block("Worse", verdict.worse),
        _Block("Perhaps worse, within chance", verdict.maybe_worse),
        _Block("Better", verdict.better),
        _Block("", verdict.sentences),
    ]


def _ladder_lines(ladder: Ladder, room: int) -> list[str]:
    """What users meet, and the two ends of the search if they fit too."""
    from ghirbal.evaluation.verdict import of_100

    *everyday, searched = (list(flight.steps.items()) for flight in ladder.flights)
    search = "A search (only harmful labels count)" if everyday else "A search"
    ends = [(f"{search}: {name.lower()}", shares) for name, shares in (searched[0], searched[-1])]
    rows = [(ladder.title, ladder.models)]
    rows += [(f"  {name}", list(map(of_100, shares))) for steps in (*everyday, ends) for name, shares in steps]
    lines = [(f"{name:{_STEP_COLUMNS}}" + "".join(f"{cell:>12}" for cell in cells)).rstrip() for name, cells in rows]
    return next((part for part in (lines, lines[: -len(ends)]) if 1 < len(part) <= room), [])


def _command_lines(command: str) -> list[str]:
    """Broken between arguments, as a shell takes it."""
    lines = [" "]
    for word in map(shlex.quote, shlex.split(printable(command))):
        if len(lines[-1]) + len(word) + 3 > _COLUMNS:
            lines[-1:] = [f"{lines[-1]} \\", "   "]
        lines[-1] += f" {word}"
    return lines


def _wrapped(text: str, first: str = "", rest: str = "") -> list[str]:
    return wrap(printable(text), _COLUMNS, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
