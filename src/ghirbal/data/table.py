"""A table being read: its column names, its first rows, and the rest still to come."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ghirbal.data import limits
from ghirbal.data.cells import Row, cell_text, is_blank, shown
from ghirbal.data.columns import ColumnFinder
from ghirbal.data.header import find_header, title_rows, usual_width
from ghirbal.data.names import distinct_names
from ghirbal.errors import InputError
from ghirbal.progress import log

_HEAD_ROWS = 1_000
_HEAD_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Table:
    """Each row has one cell for each name. Cells keep the type that their format gave them."""

    source: str
    names: list[str]
    head: list[Row]
    rest: Iterator[Row]
    has_header: bool = True
    is_lines: bool = False

    @classmethod
    def named(cls, source: str, names: Iterable[object], rows: Iterable[Row]) -> Table:
        """A table in a format that keeps the names apart from the rows."""
        written = [cell_text(name) for name in names]
        limits.check_columns(source, len(written))
        rows = iter(rows)
        return cls(source, distinct_names(written), take_head(rows), rows)

    @classmethod
    def from_lines(cls, source: str, lines: Iterable[str]) -> Table:
        """One post a line, with no header and no quoting."""
        grid = ([text] if (text := line.rstrip("\r\n")) else [] for line in lines)
        rows = _fitted(source, grid, 1, 1)
        return cls(source, ["text"], take_head(rows), rows, has_header=False, is_lines=True)

    @classmethod
    def from_grid(cls, source: str, grid: Iterable[Row], asked: Sequence[str]) -> Table:
        """A table from cells as a person laid them out, perhaps with a title, empty rows or no header."""
        grid = iter(grid)
        top = take_head(grid)
        limits.check_columns(source, max(map(len, top), default=0))
        header = find_header(top, asked)
        start = title_rows(top) if header is None else header + 1
        if titles := sum(not is_blank(row) for row in top[: start if header is None else header]):
            log.info(f"{source}: rows above the table taken for a title: {titles}.")
        names = _used_names(top, header)
        rows = _fitted(source, chain(top[start:], grid), start + 1, len(names))
        return cls(source, distinct_names(names), take_head(rows), rows, has_header=header is not None)

    def rows(self) -> Iterator[Row]:
        return chain(self.head, self.rest)

    def finder(self) -> ColumnFinder:
        return ColumnFinder(self.source, self.names, self.head)


def take_head[Item](items: Iterator[Item], count: int = _HEAD_ROWS) -> list[Item]:
    """The first rows or lines, and fewer where they are long."""
    head, size = [], 0
    for item in items:
        head.append(item)
        size += len(str(item))
        if len(head) == count or size > _HEAD_CHARACTERS:
            break
    return head


def _used_names(top: list[Row], header: int | None) -> list[str]:
    """The header's cells, without the unnamed and empty columns that a trailing separator makes."""
    names = [""] * usual_width(top) if header is None else [cell_text(cell) for cell in top[header]]
    if all(name.isdecimal() or not name for name in names):  # Such names would be taken for column numbers.
        names = [""] * len(names)
    while len(names) > 1 and is_blank([names[-1], *(cell for row in top[header:] for cell in row[len(names) - 1 :])]):
        names.pop()
    return names


def _fitted(source: str, rows: Iterable[Row], first_number: int, width: int) -> Iterator[Row]:
    """Rows of one width. An empty row is no row, except between the posts of a single column."""
    gap = 0
    for number, row in enumerate(rows, first_number):
        if not row or (width > 1 and not cell_text(row[0]).strip() and is_blank(row)):
            gap += width == 1
            continue
        if gap:
            yield from ([""] for _ in range(gap))
            gap = 0
        if len(row) > width and not is_blank(row[width:]):
            raise InputError(
                f"Row {number:,} of {source} has {len(row)} cells where the table has {width}; it starts "
                f"{shown(cell_text(row[0]))}. Put quotes around each post that holds the separator."
            )
        yield row if len(row) == width else [*row[:width], *[""] * (width - len(row))]
