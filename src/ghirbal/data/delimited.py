"""Rows of CSV and its relatives. Stray quotes stay in their post, and never join two rows."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ghirbal.data import limits
from ghirbal.data.cells import is_number, unescape_formula

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES * 2))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    # False where quotes are ordinary characters, as in most published tab-separated files.
    quoted: bool = True
    # A space follows each delimiter.
    padded: bool = False
    # A line with only one cell, whatever delimiters it holds.
    one_column: bool = False

    def rows(self, lines: Iterable[str], name: str) -> Iterator[list[str]]:
        """A list of cells for each row; an empty list for an empty line."""
        lines = iter(lines)
        for line in lines:
            if self.quoted and '"' in line:
                yield from self._quoted_rows(line, lines, name)
            else:
                yield self._split(line)

    def parse(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """Rows by the rules of CSV alone; csv.Error where they are broken."""
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True)

    def _split(self, line: str) -> list[str]:
        if not (line := line.rstrip("\r\n")):
            return []
        cells = [line] if self.one_column else line.split(self.delimiter)
        if self.padded:
            cells[1:] = [cell.lstrip(" ") for cell in cells[1:]]
        return list(map(unescape_formula, cells)) if "'" in line else cells

    def _quoted_rows(self, line: str, lines: Iterator[str], name: str) -> Iterator[list[str]]:
        """The row that starts at this line or, if its quotes were stray, the lines that they took in."""
        while True:
            taken = [line]
            try:
                cells = next(self.parse(_recording(taken, lines, name)))
            except csv.Error:
                yield from map(self._split, taken[:-1] or taken)
                if len(taken) == 1:
                    return
                line = taken[-1]  # The quote that broke the rules may open a row of its own.
                continue
            if (self.one_column and any(cells[1:])) or (len(taken) > 1 and self._are_whole_rows(taken, cells)):
                yield from map(self._split, taken)
            else:
                yield list(map(unescape_formula, cells))
            return

    def _are_whole_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether two stray quotes made one row of several tab-separated lines that each have a label or number."""
        rows = [row for row in map(self._split, lines) if row]
        if self.delimiter != "\t" or len(cells) < 2 or any(len(row) != len(cells) for row in rows):
            return False
        return any(
            all(is_number(cell) or (0 < len(cell) <= 30 and '"' not in cell and cell.count(" ") < 2) for cell in column)
            for column in zip(*rows, strict=True)
        )


def _recording(taken: list[str], lines: Iterator[str], name: str) -> Iterator[str]:
    size = len(taken[0])
    yield taken[0]
    for line in lines:
        taken.append(line)
        if (size := size + len(line)) > limits.MAX_ROW_BYTES:
            raise limits.row_too_long(name)
        yield line
