"""Nested objects, whose fields become columns such as `snippet.textOriginal`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ghirbal.data.cells import Numbered
from ghirbal.data.formats.table import Schema, Table

Path = tuple[Any, ...]

# An object with more fields than this has data for keys, such as the ids of users.
_MOST_FIELDS = 200
_DEEPEST = 10


class Nesting:
    """Collects the fields of the objects in each column."""

    def __init__(self) -> None:
        self._paths: dict[Any, dict[Path, None]] = {}
        self._not_only_objects: set[Any] = set()

    def see(self, record: Mapping[Any, Any]) -> None:
        for name, cell in record.items():
            if type(cell) is dict:
                if len(paths := self._paths.setdefault(name, {})) <= _MOST_FIELDS:
                    paths.update(dict.fromkeys(_paths_in(cell, _DEEPEST)))
            elif cell is not None:
                self._not_only_objects.add(name)

    def table(self, source: str, names: list[Any], rows: Iterable[Numbered]) -> Table:
        """The table with a column for each field, after its own columns."""
        nested = {name: paths for name, paths in self._paths.items() if 0 < len(paths) <= _MOST_FIELDS}
        if not nested:
            return Table.named(source, names, rows)
        fields = [(names.index(name), path) for name, paths in nested.items() for path in _innermost(paths)]
        table = Table.named(
            source,
            [*names, *(".".join(map(str, (names[at], *path))) for at, path in fields)],
            ((number, row + [_field(row[at], path) for at, path in fields]) for number, row in rows),
        )
        objects = (table.names[names.index(name)] for name in nested if name not in self._not_only_objects)
        return replace(table, schema=Schema(objects=tuple(objects), fields=tuple(table.names[len(names) :])))


def _paths_in(cell: dict[Any, Any], depth: int) -> Iterator[Path]:
    """A path ends with None where the field is empty, since it may be an object in another row."""
    for key, value in cell.items():
        if type(value) is dict and value and depth:
            yield from ((key, *path) for path in _paths_in(value, depth - 1))
        else:
            yield (key, None) if value is None or (type(value) is dict and not value) else (key,)


def _innermost(paths: Iterable[Path]) -> list[Path]:
    filled = {path for path in paths if path[-1] is not None}
    outer = {path[:depth] for path in filled for depth in range(1, len(path))}
    kept = (path if path in filled else path[:-1] for path in paths if path in filled or path[:-1] not in outer)
    return list(dict.fromkeys(kept))


def _field(cell: Any, path: Path) -> Any:
    for key in path:
        cell = cell.get(key) if type(cell) is dict else None
    return cell
