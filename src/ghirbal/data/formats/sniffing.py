"""Telling a text file's dialect from its first lines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from ghirbal.data.cells import is_blank
from ghirbal.data.formats.columns import column_values
from ghirbal.data.formats.delimited import Dialect, is_code
from ghirbal.data.formats.header import find_named_header, title_rows, usual_width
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
        return _with_quoting(best, lines)
    first = lines[0].strip().strip('"') if lines else ""
    if is_table or any(same_name(first, name) for name in ("text", *asked)):
        dialect = _with_quoting(Dialect("\t" if suffix == ".tsv" else ",", one_column=True), lines)
        return dialect if is_table or dialect.well_quoted else replace(dialect, quoted=False)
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
    rows = [row[: MAX_COLUMNS + 1] for _, row in islice(dialect.rows(lines, "the file", quiet=True), _JUDGED_ROWS)]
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


def _with_quoting(dialect: Dialect, lines: list[str]) -> Dialect:
    """Judge the quotes. A program puts them around each cell that needs them, and leaves none bare; people do not."""
    plain = (cell for line in lines if '"' not in line for cell in dialect.split(line))
    dialect = replace(dialect, codes=frozenset(filter(is_code, plain)))
    broken = bare = needed = doubtful = 0
    for taken, cells in dialect.records(lines):
        if cells is None:
            broken += 1
        elif dialect.is_doubtful(taken, cells):
            doubtful += 1
        elif any('"' in cell and cell.replace('"', '""') not in "".join(taken) for cell in cells):
            bare += 1
        else:
            needed += taken[0] is lines[0] or any(
                sign in cell for cell in cells for sign in (dialect.delimiter, *'"\r\n')
            )
    if dialect.one_column:
        needed += doubtful if doubtful > 1 and not broken + bare else 0
        is_literal = broken + bare > needed
    else:
        is_literal = broken > 0 and _is_even(dialect, lines) and not all(line.startswith('"') for line in lines[:5])
    return replace(dialect, quoted=not is_literal, well_quoted=needed > broken + bare)


def _is_even(dialect: Dialect, lines: list[str]) -> bool:
    """Whether the lines make even rows when quotes mean nothing, but for a few unquoted ones with a stray delimiter."""
    filled = [(line.count(dialect.delimiter), '"' in line) for line in lines if line.strip()]
    fewest = min(count for count, _ in filled)
    uneven = [has_quote for count, has_quote in filled if count > fewest]
    return not any(uneven) and len(uneven) * 20 <= len(filled)
