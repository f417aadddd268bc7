"""Writing rows as they come. A file appears under its name only when it is complete."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from ghirbal.data.cells import Row
from ghirbal.data.formats.compression import named_by
from ghirbal.data.formats.layouts import LINES, Layout, columns_of
from ghirbal.data.formats.streams import format_suffix
from ghirbal.data.formats.workbooks import write_workbook
from ghirbal.errors import InputError
from ghirbal.files import StrPath, atomic_file

_BLOCK_ROWS = 1024
_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".json", ".parquet", ".xlsx")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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
    write_rows(target, table_layout(target, names, text_names, as_json), rows)


def table_layout(target: StrPath | None, names: list[str], text_names: Collection[str], as_json: bool) -> Layout:
    suffix = format_suffix(target or "") or (".json" if as_json else ".csv")
    if suffix not in _SUFFIXES:
        raise InputError(f"Cannot tell a format from the name {target}. End it with one of {', '.join(_SUFFIXES)}.")
    marked = suffix == ".csv" and not is_stdout(target)
    layout = Layout(suffix, names, [name in text_names for name in names], marked, named_by(target))
    if layout.compression and not layout.is_streamed:
        raise InputError(f"A {suffix} file is compressed already. Leave out {Path(str(target)).suffix}.")
    return layout


def lines_layout(target: StrPath | None) -> Layout:
    return Layout(LINES, ["text"], [True], compression=named_by(target))


def write_rows(target: StrPath | None, layout: Layout, rows: Iterable[Row]) -> None:
    if layout.is_streamed:
        return write_blocks(target, layout, _blocks(layout, iter(rows)))
    written = layout.written
    names, rows = [layout.names[at] for at in written], ([row[at] for at in written] for row in rows)
    with atomic_file(str(target)) as draft:
        if layout.format == ".xlsx":
            return write_workbook(draft, names, rows, [layout.is_text[at] for at in written])
        from ghirbal.data.formats.parquet import write_parquet

        return write_parquet(draft, names, rows, layout.schema.types)


def write_blocks(target: StrPath | None, layout: Layout, blocks: Iterable[bytes]) -> None:
    if target is None or is_stdout(target):
        for block in _whole(layout, iter(blocks)):
            sys.stdout.buffer.write(_harmless(block) if sys.stdout.isatty() else block)
        sys.stdout.buffer.flush()
        return
    with atomic_file(target) as draft, draft.open("wb") as file:
        file.writelines(_whole(layout, iter(blocks)))


def is_stdout(target: StrPath | None) -> bool:
    return target is None or str(target) == "-"


def _blocks(layout: Layout, rows: Iterator[Row]) -> Iterator[bytes]:
    for number, chunk in enumerate(iter(lambda: list(islice(rows, _BLOCK_ROWS)), [])):
        yield layout.block(columns_of(chunk, len(layout.names)), number == 0)


def _whole(layout: Layout, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """A file with no rows still has its header."""
    yield next(blocks, None) or layout.block(columns_of([], len(layout.names)), True)
    yield from blocks
    yield layout.end()


def _harmless(block: bytes) -> bytes:
    """A post must not be able to send commands to the terminal."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", block.decode()).encode()
