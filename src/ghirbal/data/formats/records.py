"""Tables from JSON and from Python's own objects."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from ghirbal.data import limits
from ghirbal.data.cells import shown
from ghirbal.data.formats.nesting import Nesting
from ghirbal.data.formats.streams import File
from ghirbal.data.formats.table import Table
from ghirbal.data.names import TEXT_WORDS, head_word
from ghirbal.errors import InputError

_SOURCE = "The data"
# Where web services put the rows of a page.
_PAGE_KEYS = ("data", "items", "results", "rows", "records")

Record = Mapping[Any, Any]
Records = Iterable[tuple[int, Record]]


def is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError, RecursionError:
        return False


def json_lines_table(file: File, lines: Iterable[str]) -> Table:
    # A first pass finds the names, since any row may bring a new one.
    with file.lines() as again:
        table_of = _survey(file.name, _json_records(file.name, again))
    return table_of(_json_records(file.name, lines))


def json_table(file: File) -> Table:
    """An array of objects, a page that holds one, or any layout of pandas' `to_json`."""
    limits.check_unstreamed(file.name, file.path.stat().st_size)
    with file.lines(rows_are_lines=False) as lines:
        text = lines.read(limits.MAX_UNSTREAMED_BYTES + 1)
    limits.check_unstreamed(file.name, len(text))
    value = _parse(text, file.name) if text.strip() else []
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        value = [record for item in value for record in _records_of(item)]
    elif isinstance(value, dict):
        value = _document_rows(file.name, value)
    return python_table(value, file.name)


def python_table(data: Any, source: str = _SOURCE) -> Table:
    """A DataFrame, a dict of columns, or a list of dicts, of (text, label) pairs or of texts."""
    if hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows")):
        rows = data.itertuples(index=False, name=None) if hasattr(data, "itertuples") else data.iter_rows()
        return Table.named(source, data.columns, enumerate(map(list, rows), 1))
    if isinstance(data, Mapping):
        data = _rows_of_columns(source, data)
    if not _is_sequence(data):
        raise InputError(f"{source} is of type {type(data).__name__}. Give a path, a DataFrame or a list of rows.")
    items = list(data)
    if all(isinstance(item, Mapping) for item in items):
        return _survey(source, enumerate(items, 1))(enumerate(items, 1))
    if all(isinstance(item, str) for item in items):
        return Table.named(source, ["text"], enumerate(([item] for item in items), 1))
    pairs = [list(item) if _is_sequence(item) and not isinstance(item, Mapping) else [item] for item in items]
    for number, pair in enumerate(pairs, 1):
        if len(pair) != 2:
            raise InputError(f"{source}: item {number:,} is not a (text, label) pair. Give pairs alone or dicts alone.")
    return Table.named(source, ["text", "label"], enumerate(pairs, 1))


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _rows_of_columns(source: str, data: Record) -> list[Record]:
    """Columns that have keys are joined by key, and lists by position."""
    if not all(map(_is_sequence, data.values())):
        raise InputError(f"{source} must map each column's name to a list of values.")
    keyed = [isinstance(column, Mapping) for column in data.values()]
    if all(keyed):
        keys = dict.fromkeys(key for column in data.values() for key in column)
        return [{name: column.get(key) for name, column in data.items()} for key in keys]
    if any(keyed):
        raise InputError(f"{source} has columns with keys beside lists, which cannot be joined. Give one kind.")
    columns = list(map(list, data.values()))
    if len(set(map(len, columns))) > 1:
        lengths = ", ".join(f"{name!r} has {len(column):,}" for name, column in zip(data, columns, strict=True))
        raise InputError(f"{source} has columns of different lengths: {lengths}.")
    return [dict(zip(data, row, strict=True)) for row in zip(*columns, strict=True)]


def _document_rows(source: str, document: dict[str, Any]) -> Any:
    """The rows or the columns of a file that is one object."""
    values = list(document.values())
    match document:
        case {"columns": [*names], "data": [*rows]} if all(
            type(row) is list and len(row) == len(names) for row in rows
        ):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    if (rows := _records_of(document)) != [document]:
        return rows
    if all(type(value) is dict for value in values) and values:
        shared = set(values[0]).intersection(*values[1:])
        if all(key.isdecimal() for value in values for key in value):
            return document
        if all(map(str.isdecimal, document)) or (len(values) > 1 and _names_text(shared) and not _names_text(document)):
            return values
        if len(values) > 1 and all(len(shared) * 2 > len(value) for value in values):
            return document
    if not _has_own_text(document) and (lists := dict(_lists_of_objects(document))):
        chosen = [key for key in lists if _names_text([key])] or list(lists)
        if len(chosen) > 1:
            raise InputError(
                f"Cannot tell which list in {source} holds the posts: {', '.join(map(shown, lists))}. "
                "Save that list as a file of its own."
            )
        return lists[chosen[0]]
    return document if all(type(value) is list for value in values) else [document]


def _records_of(item: dict[str, Any]) -> list[Any]:
    """The rows of a page such as {"data": [...]}; any other object is a row itself."""
    for key in _PAGE_KEYS:
        if (rows := item.get(key)) is not None and _is_objects(rows) and not _has_own_text(item):
            return list(rows)
    return [item]


def _is_objects(value: Any) -> bool:
    return type(value) is list and all(type(item) is dict for item in value)


def _names_text(keys: Iterable[str]) -> bool:
    return any(head_word(key) in TEXT_WORDS for key in keys)


def _has_own_text(item: dict[str, Any]) -> bool:
    """A service's "message" is its status."""
    worded = (key for key, value in item.items() if type(value) in (str, list) and not _is_objects(value))
    return _names_text(key for key in worded if key != "message")


def _lists_of_objects(item: dict[str, Any], depth: int = 3) -> Iterator[tuple[str, list[Any]]]:
    for key, value in item.items():
        if value and _is_objects(value):
            yield key, value
        elif type(value) is dict and depth and not _has_own_text(value):
            yield from ((f"{key}.{inner}", rows) for inner, rows in _lists_of_objects(value, depth - 1))


def _survey(source: str, records: Records) -> Callable[[Records], Table]:
    """Find the columns, and give what makes a table of the same records."""
    keys: dict[Any, Any] = {}
    nesting = Nesting()
    for _, record in records:
        keys.update(record)
        nesting.see(record)
        limits.check_columns(source, len(keys))
    names = list(keys)
    return lambda again: nesting.table(source, names, ((at, list(map(record.get, names))) for at, record in again))


def _json_records(name: str, lines: Iterable[str]) -> Records:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        item = _parse(line, name, number)
        if not isinstance(item, dict):
            raise InputError(f'Line {number:,} of {name} is not an object such as {{"text": "...", "label": "..."}}.')
        for record in _records_of(item):
            yield number, record


def _exact_number(written: str) -> float:
    """A long id that was written as 1234567890123456789.0 would lose its last digits as a float."""
    return int(Decimal(written)) if 17 < len(written) < 100 and written.endswith(".0") else float(written)


_decode = json.JSONDecoder(parse_float=_exact_number).decode


def _parse(text: str, name: str, line: int | None = None) -> Any:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"Line {line or error.lineno:,} of {name} is not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} holds JSON that is nested too deeply, or a number that is too long.") from error
