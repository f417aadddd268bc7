"""Writing rows as they come. A file appears under its name only when it is complete."""

import gzip
import json
import math
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from ghirbal.data.cells import Row, cell_text, escape_formula, is_number
from ghirbal.data.parquet import write_parquet
from ghirbal.data.streams import format_suffix
from ghirbal.data.workbooks import write_workbook
from ghirbal.errors import InputError
from ghirbal.files import StrPath, atomic_file

Item = TypeVar("Item")

_CHUNK_ROWS = 128
_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".parquet", ".xlsx")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

# Spreadsheets split at any of these separators, whichever one the file uses.
_needs_quotes = re.compile(r'[",;\t\r\n]').search
_is_plain = re.compile(r"[\w .]*").fullmatch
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
        lines = chain.from_iterable(_delimited_lines(chunk, is_text, delimiter) for chunk in _chunks(rows))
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


def _chunks(items: Iterable[Item]) -> Iterator[list[Item]]:
    items = iter(items)
    return iter(lambda: list(islice(items, _CHUNK_ROWS)), [])


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    return ("\n".join(chunk) + "\n" for chunk in _chunks(lines))


def _delimited_lines(rows: list[Row], is_text: list[bool], delimiter: str) -> Iterable[str]:
    lines = list(map(delimiter.join, formatted := _formatted(rows, is_text)))
    for number, line in enumerate(lines):
        if not line or (delimiter == "\t" and line.count("\t") >= len(is_text)):
            # With every cell quoted, a row cannot be taken for an empty line, or for whole rows with stray quotes.
            lines[number] = delimiter.join(cell if cell[:1] == '"' else f'"{cell}"' for cell in formatted[number])
    return lines


def _formatted(rows: list[Row], is_text: list[bool]) -> list[tuple[str, ...]]:
    """A column at a time, since most columns need no look at each cell."""
    return list(zip(*map(_delimited_column, zip(*rows, strict=True), is_text), strict=True))


def _delimited_column(cells: tuple[Any, ...], is_text: bool) -> Iterable[str]:
    types = set(map(type, cells))
    if types == {float} and not is_text and math.isfinite(sum(cells)):
        return map(repr, cells)
    texts = cells if types == {str} else list(map(cell_text, cells))
    return texts if _is_plain("".join(texts)) else [_delimited_cell(text, is_text) for text in texts]


def _delimited_cell(text: str, is_text: bool) -> str:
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
