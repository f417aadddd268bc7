"""Telling a text file's dialect from its first lines."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from ghirbal.data.cells import is_blank
from ghirbal.data.columns import column_values
from ghirbal.data.delimited import Dialect
from ghirbal.data.header import find_named_header, title_rows, usual_width
from ghirbal.data.limits import MAX_COLUMNS
from ghirbal.data.names import is_usual_name, same_name

_DELIMITERS = "\t,;|"
_JUDGED_ROWS = 200


def sniff(lines: list[str], suffix: str, asked: Sequence[str], labelled: bool) -> Dialect | None:
    """The dialect of a table, or None for a file with one post a line."""
    is_table = suffix in (".csv", ".tsv")
    text = "".join(lines)
    candidates = [_dialect(lines, delimiter) for delimiter in _DELIMITERS if delimiter in text]
    evidence = {dialect: _evidence(dialect, lines, asked, is_table, labelled) for dialect in candidates}
    if best := max(filter(evidence.get, candidates), key=evidence.__getitem__, default=None):
        return replace(best, quoted=not _has_stray_quotes(best, lines))
    first = lines[0].strip().strip('"') if lines else ""
    if is_table or any(same_name(first, name) for name in ("text", *asked)):
        return Dialect("\t" if suffix == ".tsv" else ",", one_column=True)
    return None


def _dialect(lines: list[str], delimiter: str) -> Dialect:
    """Padding is judged on the lines without quotes, where each delimiter is one."""
    plain = [line.rstrip() for line in lines[:_JUDGED_ROWS] if delimiter in line and '"' not in line]
    padded = all(line.removesuffix(delimiter).count(delimiter) <= line.count(delimiter + " ") for line in plain)
    return Dialect(delimiter, padded=padded and any(delimiter + " " in line for line in plain) and delimiter != "\t")


def _evidence(
    dialect: Dialect, lines: list[str], asked: Sequence[str], is_table: bool, labelled: bool
) -> tuple[float, ...]:
    """How strongly the lines say that they are in this dialect; empty if they do not."""
    rows = list(islice(dialect.rows(lines, "the file"), _JUDGED_ROWS))
    rows = [row[: MAX_COLUMNS + 1] for row in rows]
    header = find_named_header(rows, asked)
    filled = [row for row in rows[title_rows(rows) if header is None else header :] if not is_blank(row)]
    width = usual_width(filled) if header is None else len(rows[header])
    if width < 2 or not filled:
        return ()
    fit = sum(len(row) == width for row in filled) / len(filled)
    columns = column_values(filled, min(width, 50))
    has_codes = any((values.categorical and values.words < 2) or values.numeric for values in columns)
    has_empty_column = any(not values.cells for values in columns)
    if header is not None:
        is_prose = dialect.padded and all(" " in cell.strip() for cell in rows[header] if is_usual_name(cell))
        is_sure = is_table or labelled or (fit >= 0.9 and not is_prose)
    elif labelled:
        is_sure = fit >= 0.5
    elif dialect.delimiter == "\t":
        is_sure = fit >= 0.8
    else:
        # Posts hold commas too, mostly before a space.
        is_sure = (fit >= 0.8 and has_codes and (is_table or not dialect.padded)) or (
            is_table and fit == 1 and (has_empty_column or not dialect.padded)
        )
    return (header is not None, round(fit, 1), has_codes, not dialect.padded) if is_sure else ()


def _has_stray_quotes(dialect: Dialect, lines: list[str]) -> bool:
    """Whether the lines break the rules of CSV, but make even rows when quotes mean nothing."""
    try:
        for _ in dialect.parse(lines):
            pass
    except csv.Error:
        counts = {line.count(dialect.delimiter) for line in lines if line.strip()}
        return len(counts) == 1 and not all(line.startswith('"') for line in lines[:5])
    return False
