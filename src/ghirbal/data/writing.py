"""Writing rows as they come. A file appears under its name only when it is complete."""

import gzip
import json
import math
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ghirbal.data.cells import Row, cell_text, escape_formula, is_number
from ghirbal.data.parquet import write_parquet
from ghirbal.data.streams import format_suffix
from ghirbal.data.workbooks import write_workbook
from ghirbal.errors import InputError
from ghirbal.files import StrPath, atomic_file

_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".parquet", ".xlsx")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

# Spreadsheets split at any of these separators, whichever one the file uses.
_needs_quotes = re.compile(r'[",;\t\r\n]').search
_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode


def write_table(
    target: StrPath | None,
    names: list[str],
    rows: Iterable[Row],
    text_names: Collection[str] = (),
    as_json: bool = False,
) -> None:
    """Write in the format of the target's suffix; with no target, CSV or JSON to standard output.

    Cells in `text_names` stay text in a spreadsheet even where they look like numbers.
    """
    is_text = [name in text_names for name in names]
    suffix = "" if is_stdout(target) else format_suffix(str(target))
    suffix = suffix or (".json" if as_json else ".csv")
    if suffix not in _SUFFIXES:
        raise InputError(f"Cannot tell a format from the name {target}. End it with one of {', '.join(_SUFFIXES)}.")
    if suffix in (".parquet", ".xlsx"):
        if _is_gzip(str(target)):
            raise InputError(f"A {suffix} file is compressed already. Leave out .gz.")
        with atomic_file(str(target)) as draft:
            write_parquet(draft, names, rows) if suffix == ".parquet" else write_workbook(draft, names, rows, is_text)
    elif suffix in (".jsonl", ".json"):
        records = (_json_record(names, row) for row in rows)
        write_lines(target, records if suffix == ".jsonl" else _json_array(records))
    else:
        delimiter = "," if suffix == ".csv" else "\t"
        # Without the mark, Excel garbles Arabic.
        mark = "\ufeff" if suffix == ".csv" and not is_stdout(target) else ""
        header = mark + delimiter.join(_delimited_cell(name, True) for name in names)
        lines = (_delimited_row(row, is_text, delimiter) for row in rows)
        write_lines(target, chain([header], lines))


def write_lines(target: StrPath | None, lines: Iterable[str]) -> None:
    if target is None or is_stdout(target):
        for block in _blocks(lines):
            # A post must not be able to send commands to the terminal.
            safe = _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", block) if sys.stdout.isatty() else block
            sys.stdout.buffer.write(_utf8(safe))
        sys.stdout.buffer.flush()
        return
    with atomic_file(target) as draft, gzip.open(draft, "wb", 3) if _is_gzip(target) else draft.open("wb") as file:
        file.writelines(map(_utf8, _blocks(lines)))


def is_stdout(target: StrPath | None) -> bool:
    return target is None or str(target) == "-"


def _is_gzip(target: StrPath) -> bool:
    return Path(target).suffix.lower() == ".gz"


def _utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    lines = iter(lines)
    while block := list(islice(lines, 64)):
        yield "\n".join(block) + "\n"


def _delimited_row(row: Row, is_text: list[bool], delimiter: str) -> str:
    cells = list(map(_delimited_cell, row, is_text))
    if delimiter == "\t" and any("\t" in cell for cell in cells):
        # With every cell quoted, the lines of this row cannot be taken for whole rows with stray quotes.
        cells = [cell if cell.startswith('"') else f'"{cell}"' for cell in cells]
    return delimiter.join(cells) or '""'


def _delimited_cell(cell: Any, is_text: bool) -> str:
    if type(cell) is float and cell == cell:
        return repr(cell)
    text = cell_text(cell)
    if is_text or not is_number(text):
        text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def _json_record(names: list[str], row: Row) -> str:
    try:
        return _encode_json(dict(zip(names, row, strict=True)))
    except ValueError:
        return _encode_json(dict(zip(names, map(_finite, row), strict=True)))


def _finite(cell: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(cell, list):
        return list(map(_finite, cell))
    if isinstance(cell, dict):
        return {key: _finite(value) for key, value in cell.items()}
    return cell_text(cell) or None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _json_array(records: Iterator[str]) -> Iterator[str]:
    yield "[" + next(records, "")
    yield from ("," + record for record in records)
    yield "]"
