"""Opening a file of any format as a table. The content decides, since names often mislead."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

from ghirbal.data import limits
from ghirbal.data.cells import shown
from ghirbal.data.formats import fasttext
from ghirbal.data.formats.records import is_json_object, json_lines_table, json_table
from ghirbal.data.formats.sniffing import sniff
from ghirbal.data.formats.streams import File, open_file
from ghirbal.data.formats.table import Table, take_head
from ghirbal.data.formats.workbooks import workbook_table
from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import log

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1")
# An array of objects, or an object that is spread over lines.
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*\{|\{[ \t]*[\r\n])\s*"')
_ARFF_START = re.compile(r"(?:\s|%.*)*+@relation\s.*(?:\s|%.*)*+@attribute\s", re.IGNORECASE)
_SNIFFED_LINES = 5_000


class NoRows(InputError):
    """A file with neither rows nor a header."""


@contextmanager
def open_table(
    source: StrPath, columns: Iterable[Column | None], labelled: bool, encoding: str | None = None
) -> Iterator[Table]:
    """`columns` are those that the user asked for: their names help to find the header."""
    asked = [column for column in columns if isinstance(column, str) and not column.isdecimal()]
    with open_file(source, encoding) as file:
        with file.bytes() as content:
            start = content.read(100)
        if start.startswith(b"PAR1\x15"):
            from ghirbal.data.formats.parquet import open_parquet

            with open_parquet(file) as table:
                yield table
        elif start.startswith(_WORKBOOK_STARTS):
            yield workbook_table(file, asked)
        elif _JSON_START.match(start) or (
            start.startswith(b'{"') and file.suffix == ".json" and _is_one_long_line(file)
        ):
            yield json_table(file)
        else:
            with file.lines() as lines:
                yield _text_table(file, lines, asked, labelled)


@contextmanager
def open_unlabelled(source: StrPath, text: Column | None, encoding: str | None = None) -> Iterator[tuple[Table, int]]:
    """A table that needs no label column, and the position of its text column."""
    with open_table(source, [text], labelled=False, encoding=encoding) as table:
        if not table.head and not (table.has_header and table.names):
            raise NoRows(f"{table.source} is empty: it has no rows of posts.")
        text_at = table.finder().text(text)
        if len(table.names) > 1:
            log.info(f"{table.source}: taking the text from column {shown(table.names[text_at])}.")
        names = ["text" if at == text_at and not table.has_header else name for at, name in enumerate(table.names)]
        yield replace(table, names=names), text_at


def _is_one_long_line(file: File) -> bool:
    """pandas and web services write a whole document on one line."""
    with file.bytes(rows_are_lines=False) as content:
        return not content.readline(limits.MAX_ROW_BYTES).endswith(b"\n")


def _text_table(file: File, lines: Iterator[str], asked: Sequence[str], labelled: bool) -> Table:
    head = take_head(lines, _SNIFFED_LINES)
    filled = [line for line in head if not line.isspace()]
    starts_with_object = bool(filled) and is_json_object(filled[0])
    if len(filled) == 1 if starts_with_object else file.suffix == ".json":
        return json_table(file)
    if starts_with_object or file.suffix in (".jsonl", ".ndjson"):
        return json_lines_table(file, chain(head, lines))
    if _ARFF_START.match("".join(head)):
        raise InputError(f"{file.name} is in Weka's ARFF format, which Ghirbal does not read. Save it as CSV.")
    if fasttext.is_labelled(filled):
        return Table.named(file.name, ["label", "text"], fasttext.rows(chain(head, lines)))
    hints = int(bool(head and re.fullmatch(r'"?sep=."?\s*', head[0])))  # Excel's
    if dialect := sniff(head := head[hints:], file.suffix, asked, labelled):
        rows = dialect.rows(chain(head, lines), file.name, first=hints + 1)
        return Table.from_grid(file.name, rows, asked, dialect.delimiter)
    if head and file.suffix in (".xlsx", ".xls", ".ods", ".parquet"):
        raise InputError(f"{file.name} is not the {file.suffix} file that its name says. Save it again, or rename it.")
    return Table.from_lines(file.name, chain(head, lines))
