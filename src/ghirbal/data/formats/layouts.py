"""Rows as the bytes of a text format. Blocks are made apart from each other, so any worker can make one."""

import json
import math
import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from ghirbal.data.cells import Row, cell_text
from ghirbal.data.formats.compression import Compression
from ghirbal.data.formats.quoting import delimited_lines
from ghirbal.data.formats.table import Schema

# One post a line, with no header and no quoting.
LINES = "lines"

_LINE_BREAKS = re.compile(r"[\r\n]+")
_encode_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=cell_text).encode

Columns = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Layout:
    """`format` is LINES or a suffix. Cells of a column that `is_text` stay text even where they look like numbers."""

    format: str
    names: list[str]
    is_text: list[bool]
    # Without a byte-order mark, Excel garbles Arabic.
    marked: bool = False
    # Its functions print their addresses, which would stop another process from resuming.
    compression: Compression | None = field(default=None, repr=False)
    schema: Schema = field(default_factory=Schema)

    @property
    def is_streamed(self) -> bool:
        return self.format not in (".parquet", ".xlsx")

    @property
    def written(self) -> list[int]:
        """The columns to write: nested objects whole where the format can hold them, and otherwise their fields."""
        left_out = self.schema.fields if self.format in (".json", ".jsonl", ".parquet") else self.schema.objects
        return [at for at, name in enumerate(self.names) if name not in left_out]

    def block(self, columns: Columns, is_first: bool) -> bytes:
        """The first block starts the file, and is the only one that may have no rows."""
        names, columns = [self.names[at] for at in self.written], [columns[at] for at in self.written]
        if self.format in (".csv", ".tsv", ".txt"):
            return self._compressed(self._delimited(names, columns, is_first))
        if self.format == LINES:
            lines = [_LINE_BREAKS.sub(" ", text) if "\n" in text or "\r" in text else text for text in columns[0]]
        else:
            lines = [_json_record(names, row) for row in zip(*columns, strict=True)]
        if self.format == ".json":
            return self._bytes(("[" if is_first else ",") + "\n,".join(lines) + "\n")
        return self._bytes("\n".join([*lines, ""]))

    def end(self) -> bytes:
        return self._bytes("]\n") if self.format == ".json" else b""

    def _delimited(self, names: list[str], columns: Columns, is_first: bool) -> bytes:
        delimiter = "," if self.format == ".csv" else "\t"
        lines = delimited_lines(columns, [self.is_text[at] for at in self.written], delimiter)
        if not is_first:
            return lines
        # Quotes around a lone name show that the file is no list of lines.
        header = delimited_lines([[name] for name in names], [True] * len(names), delimiter, len(names) == 1)
        return BOM_UTF8 * self.marked + header + lines

    def _bytes(self, text: str) -> bytes:
        return self._compressed(text.encode(errors="backslashreplace"))

    def _compressed(self, content: bytes) -> bytes:
        return self.compression.compress(content) if self.compression else content


def columns_of(rows: Sequence[Row], width: int) -> Columns:
    # zip(*rows) makes an iterator for each row, which keeps the garbage collector busy.
    return [list(map(itemgetter(at), rows)) for at in range(width)]


def _json_record(names: list[str], row: Sequence[Any]) -> str:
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
