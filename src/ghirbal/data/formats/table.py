"""A table being read: its column names, its first rows, and the rest still to come."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any

from ghirbal.data import limits
from ghirbal.data.cells import Numbered, Row, by_line, cell_text, is_blank
from ghirbal.data.formats.columns import ColumnFinder
from ghirbal.data.formats.header import find_header, title_rows, usual_width
from ghirbal.data.names import distinct_names
from ghirbal.progress import log

_HEAD_ROWS = 1_000
_HEAD_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Schema:
    """What a format knows of its columns, by name, so that they can be written as they came."""

    # Parquet's types.
    types: Mapping[str, Any] = field(default_factory=dict)
    # Columns of nested objects, and the columns made of their fields. A file is written with one kind or the other.
    objects: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """Cells keep the type that their format gave them. Only a stray `delimiter` gives a row more cells than names."""

    source: str
    names: list[str]
    head: list[Numbered]
    rest: Iterator[Numbered]
    has_header: bool = True
    is_lines: bool = False
    delimiter: str = ""
    schema: Schema = field(default_factory=Schema)
    # Lines above the first row that a spreadsheet does not count as rows.
    hidden_lines: int = 0

    @classmethod
    def named(cls, source: str, names: Iterable[object], rows: Iterable[Numbered]) -> Table:
        """A table in a format that keeps the names apart from the rows."""
        written = [cell_text(name) for name in names]
        limits.check_columns(source, len(written))
        rows = iter(rows)
        return cls(source, distinct_names(written), take_head(rows), rows)

    @classmethod
    def from_lines(cls, source: str, lines: Iterable[str]) -> Table:
        """One post a line, with no header and no quoting."""
        grid = ([text] if (text := line.rstrip("\r\n")) else [] for line in lines)
        rows = _fitted(enumerate(grid, 1), 1)
        return cls(source, ["text"], take_head(rows), rows, has_header=False, is_lines=True)

    @classmethod
    def from_grid(cls, source: str, grid: Iterable[Numbered], asked: Sequence[str], delimiter: str = "") -> Table:
        """A table from cells as a person laid them out, perhaps with a title, empty rows or no header."""
        grid = iter(grid)
        numbered = take_head(grid)
        top = [row for _, row in numbered]
        limits.check_columns(source, max(map(len, top), default=0))
        header = find_header(top, asked)
        start = title_rows(top) if header is None else header + 1
        if titles := sum(not is_blank(row) for row in top[: start if header is None else header]):
            log.info(f"{source}: rows above the table taken for a title: {titles}.")
        names = _used_names(top, header)
        if not delimiter and len(names) < usual_width(top):
            # A sheet is in memory anyway, and its last column may be filled only far down.
            numbered += grid
            names = _used_names([row for _, row in numbered], header, usual_width(top))
        rows = _fitted(chain(numbered[start:], grid), len(names))
        hidden = numbered[0][0] - 1 + sum(map(_line_breaks, top[:start])) if delimiter and top else 0
        names = distinct_names(names)
        return cls(source, names, take_head(rows), rows, header is not None, delimiter=delimiter, hidden_lines=hidden)

    def numbered(self) -> Iterator[Numbered]:
        return chain(self.head, self.rest)

    def rows(self, text_at: int = 0) -> Iterator[Row]:
        return map(itemgetter(1), self._mended(text_at))

    def sheet_rows(self, text_at: int) -> Iterator[Numbered]:
        """Rows with the numbers that a spreadsheet shows, where a row of several lines counts once."""
        hidden = self.hidden_lines
        for line, row in self._mended(text_at):
            yield line - hidden, row
            hidden += _line_breaks(row) if self.delimiter else 0

    def _mended(self, text_at: int) -> Iterator[Numbered]:
        """Rows with one cell for each name. Cells too many are joined to the post, which most likely held them."""
        width, mended = len(self.names), []
        for number, row in self.numbered():
            if len(row) > width:
                end = text_at + len(row) - width + 1
                row = [*row[:text_at], self.delimiter.join(row[text_at:end]), *row[end:]]
                mended.append(number)
            yield number, row
        if mended:
            log.warning(f"{self.source}: rows with too many cells, which were joined to the post: {by_line(mended)}.")

    def finder(self) -> ColumnFinder:
        even = [row for _, row in self.head if len(row) == len(self.names)]
        return ColumnFinder(self.source, self.names, even, self.schema.fields)


def take_head[Item](items: Iterator[Item], count: int = _HEAD_ROWS) -> list[Item]:
    """The first rows or lines, and fewer where they are long."""
    head, size = [], 0
    for item in items:
        head.append(item)
        size += len(str(item))
        if len(head) == count or size > _HEAD_CHARACTERS:
            break
    return head


def _line_breaks(row: Row) -> int:
    return sum(cell.count("\n") + cell.count("\r") - cell.count("\r\n") for cell in row)


def _used_names(rows: list[Row], header: int | None, width: int = 0) -> list[str]:
    """The header's cells, without the unnamed and empty columns that a trailing separator makes."""
    names = [""] * (width or usual_width(rows)) if header is None else [cell_text(cell) for cell in rows[header]]
    if all(name.isdecimal() or not name for name in names):  # Such names would be taken for column numbers.
        names = [""] * len(names)
    fitting = [row for row in rows[header:] if len(row) <= len(names)]
    while len(names) > 1 and is_blank([names[-1], *(cell for row in fitting for cell in row[len(names) - 1 :])]):
        names.pop()
    return names


def _fitted(rows: Iterable[Numbered], width: int) -> Iterator[Numbered]:
    """Rows filled up to one width. An empty row is no row, except between the posts of a single column."""
    gap = 0
    for number, row in rows:
        if not row or (width > 1 and not cell_text(row[0]).strip() and is_blank(row)):
            gap += width == 1
            continue
        if gap:
            yield from ((empty, [""]) for empty in range(number - gap, number))
            gap = 0
        if len(row) != width:
            filled = max((at for at in range(width, len(row)) if not is_blank([row[at]])), default=width - 1) + 1
            row = [*row[:filled], *[""] * (width - len(row))]
        yield number, row
