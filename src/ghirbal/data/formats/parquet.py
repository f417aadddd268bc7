"""Parquet, through pyarrow. Importing that is slow, so this module is imported only for a Parquet file."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ghirbal.data import limits
from ghirbal.data.cells import Row, cell_text, encodable, shown
from ghirbal.data.formats.nesting import Nesting
from ghirbal.data.formats.streams import File
from ghirbal.data.formats.table import Table
from ghirbal.errors import InputError

# Few, since each may hold a million characters.
_READ_ROWS = 128
_WRITTEN_ROWS = 1_024
_ROW_GROUP_BYTES = 32_000_000
_UNFIT = (pa.ArrowException, ValueError, TypeError, OverflowError)


@contextmanager
def open_parquet(file: File) -> Iterator[Table]:
    with file.path.open("rb") as content:
        with _reading(file):
            parquet = pq.ParquetFile(content, pre_buffer=False, buffer_size=1 << 20)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            size, schema = sum(group.total_byte_size for group in groups), parquet.schema_arrow
        limits.check_expansion(file.name, file.path.stat().st_size, size)
        nesting = Nesting()
        nesting.see(_outline(schema))
        table = nesting.table(file.name, schema.names, enumerate(_rows(file, parquet), 1))
        yield replace(table, schema=replace(table.schema, types=dict(zip(table.names, schema.types, strict=False))))


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except (*_UNFIT, OSError) as error:
        raise InputError(f"{file.name} cannot be read as Parquet: {str(error).partition('\n')[0]}") from error


def _outline(fields: Iterable[Any]) -> dict[str, Any]:
    """A record with every field of the structs."""
    return {field.name: _outline(field.type) if pa.types.is_struct(field.type) else "" for field in fields}


def _rows(file: File, parquet: Any) -> Iterator[Row]:
    with _reading(file):
        for batch in parquet.iter_batches(_READ_ROWS, use_threads=False):
            yield from map(list, zip(*map(_cells, batch.columns), strict=True))


def _cells(column: Any) -> Any:
    """Python's times end at microseconds and at the year 9999, so any other is carried as text."""
    if not pa.types.is_timestamp(kind := column.type):
        return column.to_pylist()
    try:
        return column.cast(pa.timestamp("us", kind.tz)).to_pylist()
    except _UNFIT:
        return column.cast(pa.string()).to_pylist()


def write_parquet(path: Path, names: list[str], rows: Iterable[Row], types: Mapping[str, Any]) -> None:
    """Columns have their given `types`. Any other is known only after its last cell, so the rows wait on disk."""
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        columns, chunks = [_Column(name, types.get(name)) for name in names], 0
        for chunk in batched(rows, _WRITTEN_ROWS, strict=False):
            arrays = map(_Column.array, columns, zip(*chunk, strict=True), strict=True)
            batch = pa.record_batch(list(arrays), names)
            with pa.ipc.new_stream(spool, batch.schema) as stream:
                stream.write_batch(batch)
            chunks += 1
        spool.seek(0)
        schema = pa.schema((column.name, column.final_type()) for column in columns)
        with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
            waiting, size = [], 0
            for number in range(1, chunks + 1):
                (batch,) = pa.ipc.open_stream(spool)
                waiting.append(
                    pa.record_batch(list(map(_converted, batch.columns, schema.types, strict=True)), schema=schema)
                )
                if (size := size + batch.nbytes) > _ROW_GROUP_BYTES or number == chunks:
                    writer.write_table(pa.Table.from_batches(waiting))
                    waiting, size = [], 0


class _Column:
    """Finds the one type that holds each of a column's cells exactly. Text holds any."""

    def __init__(self, name: str, given: Any) -> None:
        self.name, self._given, self._types, self._fits_floats = name, given, set[Any](), True

    def array(self, cells: Sequence[Any]) -> Any:
        if self._given is not None:
            return self._as_given(cells)
        try:
            array = pa.array(cells)
            is_plain = pa.types.is_floating(array.type) and not any(type(cell) is bool for cell in cells)
            if not (is_plain or (_is_storable(array.type) and array.to_pylist() == list(cells))):
                array = _as_text(cells)
        except _UNFIT:
            array = _as_text(cells)
        self._fits_floats &= not pa.types.is_integer(array.type) or all(abs(cell or 0) <= 2**53 for cell in cells)
        self._types.add(array.type)
        return array

    def final_type(self) -> Any:
        if self._given is not None:
            return self._given
        types = self._types - {pa.null()}
        if types == {pa.int64(), pa.float64()} and self._fits_floats:
            return pa.float64()
        return types.pop() if len(types) == 1 else pa.string()

    def _as_given(self, cells: Sequence[Any]) -> Any:
        try:
            if pa.types.is_timestamp(self._given) and any(type(cell) is str for cell in cells):
                return _as_text(cells).cast(self._given)
            return pa.array(cells, self._given)
        except _UNFIT as error:
            raise InputError(f"Cannot write the column {shown(self.name)} as {self._given}: {error}") from error


def _is_storable(kind: Any) -> bool:
    """Parquet has no struct without fields."""
    return "struct<>" not in str(kind)


def _as_text(cells: Iterable[Any]) -> Any:
    return pa.array([None if cell is None else encodable(cell_text(cell)) for cell in cells], pa.string())


def _converted(array: Any, kind: Any) -> Any:
    if array.type == kind:
        return array
    return _as_text(array.to_pylist()) if kind == pa.string() else pa.array(array.to_pylist(), kind)
