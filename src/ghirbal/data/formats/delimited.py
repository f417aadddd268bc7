"""Rows of CSV and its relatives. Stray quotes stay in their post, and never join two rows without a word."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ghirbal.data import limits
from ghirbal.data.cells import Numbered, by_line, is_number, unescape_formula
from ghirbal.errors import InputError
from ghirbal.progress import log

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES * 2))


class Record(NamedTuple):
    """Lines that make one row by the rules of CSV. A line that breaks those rules has no cells."""

    lines: list[str]
    cells: list[str] | None


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    # False where quotes are ordinary characters, as in most published tab-separated files.
    quoted: bool = True
    # A space follows each delimiter.
    padded: bool = False
    # A line with only one cell, whatever delimiters it holds.
    one_column: bool = False
    # The first lines show that a program quoted the cells, so its quotes are believed.
    well_quoted: bool = False
    # The short cells of the first lines, labels among them.
    codes: frozenset[str] = frozenset()

    def rows(self, lines: Iterable[str], name: str, first: int = 1, quiet: bool = False) -> Iterator[Numbered]:
        """The cells of each row, after the number of its first line. An empty line has none."""
        lines, number, doubted = iter(lines), first, []
        for line in lines:
            if not (self.quoted and '"' in line):
                yield number, self.split(line)
                number += 1
                continue
            for taken, cells in self._records_from(line, lines, name):
                if cells is not None and self.is_doubtful(taken, cells):
                    doubted.append(number)
                    cells = self._settled(taken, cells, number, name)
                if cells is None:
                    yield from enumerate(map(self.split, taken), number)
                else:
                    yield number, list(map(unescape_formula, cells))
                number += len(taken)
        if doubted and not quiet and not (self.one_column and self.well_quoted):
            chosen = "as one row" if self.well_quoted or self.one_column else "as rows of their own"
            log.warning(f"{name}: quotes at {by_line(doubted)} enclose lines that look like rows; read {chosen}.")

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        """The records that hold a quote."""
        lines = iter(lines)
        for line in lines:
            if '"' in line:
                yield from self._records_from(line, lines, "the file")

    def split(self, line: str) -> list[str]:
        if not (line := line.rstrip("\r\n")):
            return []
        cells = [line] if self.one_column else line.split(self.delimiter)
        if self.padded:
            cells[1:] = [cell.lstrip(" ") for cell in cells[1:]]
        return list(map(unescape_formula, cells)) if "'" in line else cells

    def is_doubtful(self, lines: list[str], cells: list[str]) -> bool:
        """Whether two stray quotes may have made one row of several lines, since each has a label or a number."""
        if len(lines) == 1 or self.one_column:
            return len(lines) > 1
        rows = [row for row in map(self.split, lines) if row]
        is_all_quoted = any(f'"{self.delimiter}"' in line for line in (lines[0], lines[-1]))
        if is_all_quoted or len(cells) < 2 or any(len(row) < len(cells) for row in rows):
            return False
        return any(
            all(is_number(row[at]) for row in rows) or all(self._is_label(row[at], cells[at]) for row in rows)
            for at in range(-len(cells), len(cells))
        )

    def _is_label(self, cell: str, of_joined_row: str) -> bool:
        # Posts seldom hold tabs, so there any short cell will do.
        return is_code(cell) and (self.delimiter == "\t" or cell == of_joined_row or cell in self.codes)

    def _settled(self, lines: list[str], cells: list[str], number: int, name: str) -> list[str] | None:
        """The cells of a doubtful row, or None if each line is a row."""
        if self.one_column and not self.well_quoted and len(lines) > 2:
            raise InputError(
                f"A quote that opens line {number:,} of {name} closes at line {number + len(lines) - 1:,}, so these "
                "lines may be one post or several. If each line is a post, end the file's name with .txt. If they are "
                "one, put quotes around the header too, or save the posts as xlsx or JSON Lines."
            )
        return cells if self.well_quoted or self.one_column else None

    def _records_from(self, line: str, lines: Iterator[str], name: str) -> Iterator[Record]:
        """The record that starts at this line or, if its quotes were stray, the lines that they took in."""
        while True:
            taken = [line]
            source = _recording(taken, lines, name)
            try:
                cells = next(csv.reader(source, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True))
            except csv.Error:
                yield Record(taken[:-1] or taken, None)
                if len(taken) == 1:
                    return
                line = taken[-1]  # The quote that broke the rules may open a row of its own.
                continue
            yield Record(taken, None if self.one_column and any(cells[1:]) else cells)
            return


def is_code(cell: str) -> bool:
    return 0 < len(cell) <= 30 and '"' not in cell and cell.count(" ") < 2


def _recording(taken: list[str], lines: Iterator[str], name: str) -> Iterator[str]:
    size = len(taken[0])
    yield taken[0]
    for line in lines:
        taken.append(line)
        if (size := size + len(line)) > limits.MAX_ROW_BYTES:
            raise limits.row_too_long(name)
        yield line
