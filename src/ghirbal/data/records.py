"""Tables from JSON and from Python's own objects."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ghirbal.data import limits
from ghirbal.data.streams import File
from ghirbal.data.table import Table
from ghirbal.errors import InputError

_SOURCE = "The data"


def is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError, RecursionError:
        return False


def json_lines_table(file: File, lines: Iterable[str]) -> Table:
    # A first pass finds the names, since any row may bring a new one.
    with file.lines() as again:
        names = _keys(file.name, _json_records(file.name, again))
    return _records_table(file.name, names, _json_records(file.name, lines))


def json_table(file: File) -> Table:
    """An array of objects, or an object of columns."""
    limits.check_unstreamed(file.name, file.path.stat().st_size)
    with file.lines(rows_are_lines=False) as lines:
        text = lines.read(limits.MAX_UNSTREAMED_BYTES + 1)
    limits.check_unstreamed(file.name, len(text))
    value = _parse(text, file.name) if text.strip() else []
    if isinstance(value, dict) and not any(isinstance(column, list | dict) for column in value.values()):
        value = [value]
    return python_table(value, file.name)


def python_table(data: Any, source: str = _SOURCE) -> Table:
    """A DataFrame, a dict of columns, or a list of dicts, of (text, label) pairs or of texts."""
    if hasattr(data, "columns") and (hasattr(data, "itertuples") or hasattr(data, "iter_rows")):
        rows = data.itertuples(index=False, name=None) if hasattr(data, "itertuples") else data.iter_rows()
        return Table.named(source, data.columns, map(list, rows))
    if isinstance(data, Mapping):
        return _columns_table(source, data)
    if not _is_sequence(data):
        raise InputError(f"{source} is of type {type(data).__name__}. Give a path, a DataFrame or a list of rows.")
    items = list(data)
    if all(isinstance(item, Mapping) for item in items):
        return _records_table(source, _keys(source, items), items)
    if all(isinstance(item, str) for item in items):
        return Table.named(source, ["text"], ([item] for item in items))
    pairs = [list(item) if _is_sequence(item) and not isinstance(item, Mapping) else [item] for item in items]
    for number, pair in enumerate(pairs, 1):
        if len(pair) != 2:
            raise InputError(f"{source}: item {number:,} is not a (text, label) pair. Give pairs alone or dicts alone.")
    return Table.named(source, ["text", "label"], pairs)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _columns_table(source: str, data: Mapping[Any, Any]) -> Table:
    if not all(map(_is_sequence, data.values())):
        raise InputError(f"{source} must map each column's name to a list of values.")
    columns = [list(column.values() if isinstance(column, Mapping) else column) for column in data.values()]
    if len(set(map(len, columns))) > 1:
        lengths = ", ".join(f"{name!r} has {len(column):,}" for name, column in zip(data, columns, strict=True))
        raise InputError(f"{source} has columns of different lengths: {lengths}.")
    return Table.named(source, data, map(list, zip(*columns, strict=True)))


def _keys(source: str, records: Iterable[Mapping[Any, Any]]) -> list[Any]:
    keys: dict[Any, Any] = {}
    for record in records:
        keys.update(record)
        limits.check_columns(source, len(keys))
    return list(keys)


def _records_table(source: str, names: list[Any], records: Iterable[Mapping[Any, Any]]) -> Table:
    return Table.named(source, names, (list(map(record.get, names)) for record in records))


def _json_records(name: str, lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        record = _parse(line, name, number)
        if not isinstance(record, dict):
            raise InputError(f'Line {number:,} of {name} is not an object such as {{"text": "...", "label": "..."}}.')
        yield record


def _parse(text: str, name: str, line: int | None = None) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"Line {line or error.lineno:,} of {name} is not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} holds JSON that is nested too deeply, or a number that is too long.") from error
