"""Parquet, through DuckDB."""

import datetime
import glob
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ghirbal.data import limits
from ghirbal.data.cells import Row, cell_text
from ghirbal.data.streams import File
from ghirbal.data.table import Table
from ghirbal.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SQL_TYPES = {
    frozenset({bool}): "BOOLEAN",
    frozenset({int}): "BIGINT",
    frozenset({float}): "DOUBLE",
    frozenset({int, float}): "DOUBLE",
    frozenset({datetime.date}): "DATE",
    frozenset({datetime.datetime}): "TIMESTAMP",
}
_FETCHED_ROWS = 64


@contextmanager
def _database(failure: str, within: Path | None = None) -> Iterator[tuple[DuckDBPyConnection, Path]]:
    """A connection that downloads nothing, and a scratch folder."""
    import duckdb

    with tempfile.TemporaryDirectory(prefix=".", dir=within) as scratch:
        offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        with duckdb.connect(config={**offline, "temp_directory": scratch, "threads": 1}) as database:
            try:
                database.execute("SET enable_progress_bar = false")
                yield database, Path(scratch)
            except duckdb.Error as error:
                raise InputError(f"{failure}: {str(error).splitlines()[0]}") from error


def _literal(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return glob.escape(str(path.absolute()))


@contextmanager
def open_parquet(file: File) -> Iterator[Table]:
    path, source = [_literal(file.path)], "read_parquet(?, hive_partitioning = false)"
    with _database(f"{file.name} cannot be read as Parquet") as (database, _):
        sizes = database.execute("SELECT total_uncompressed_size FROM parquet_metadata(?)", path).fetchall()
        limits.check_expansion(file.name, file.path.stat().st_size, sum(size for (size,) in sizes))
        columns = database.execute(f"DESCRIBE FROM {source}", path).fetchall()
        # Python needs another package for time zones, so such times are read as text.
        cells = (
            f"#{number}::VARCHAR" if "TIME ZONE" in kind else f"#{number}"
            for number, (_, kind, *_) in enumerate(columns, 1)
        )
        result = database.execute(f"SELECT {', '.join(cells)} FROM {source}", path)
        batches: Iterator[list[Any]] = iter(lambda: result.fetchmany(_FETCHED_ROWS), [])
        yield Table.named(file.name, (name for name, *_ in columns), map(list, chain.from_iterable(batches)))


def write_parquet(path: Path, names: list[str], rows: Iterable[Row]) -> None:
    """Rows wait on disk as text, since a column's type is known only after its last cell."""
    from duckdb import SQLExpression

    with _database("Cannot write Parquet", path.parent) as (database, scratch):
        types = _spool(scratch / "rows.jsonl", rows, len(names))
        spooled = database.read_json(
            _literal(scratch / "rows.jsonl"),
            columns={"cells": "VARCHAR[]"},
            format="newline_delimited",
            maximum_object_size=limits.MAX_ROW_BYTES * 4,
        )
        columns = (
            SQLExpression(f"cells[{number}]::{kind}").alias(name)
            for number, (name, kind) in enumerate(zip(names, types, strict=True), 1)
        )
        spooled.select(*columns).write_parquet(str(scratch / "rows.parquet"))
        shutil.move(scratch / "rows.parquet", path)


def _spool(path: Path, rows: Iterable[Row], width: int) -> list[str]:
    """Write the rows as JSON Lines, and give each column's SQL type."""
    shapes: set[tuple[type, ...]] = set()
    with path.open("w", encoding="utf-8", errors="replace") as file:
        for row in rows:
            shapes.add(tuple(str if type(cell) is int and abs(cell) >= 2**63 else type(cell) for cell in row))
            cells = [None if cell is None else cell_text(cell) or (cell if cell == "" else None) for cell in row]
            file.write(json.dumps({"cells": cells}, ensure_ascii=False) + "\n")
    kinds = (frozenset(shape[position] for shape in shapes) - {type(None)} for position in range(width))
    return [_SQL_TYPES.get(kind, "VARCHAR") for kind in kinds]
