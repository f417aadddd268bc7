"""Reading posts a batch at a time, so that memory does not grow with the file."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ghirbal.data.cells import Row, cell_text
from ghirbal.data.datasets.public import located
from ghirbal.data.formats.folders import Folder
from ghirbal.data.formats.opening import open_unlabelled
from ghirbal.data.formats.table import Schema
from ghirbal.data.names import Column
from ghirbal.files import StrPath
from ghirbal.limits import check_post_length

BATCH_ROWS = 4_096
_BATCH_CHARACTERS = 2_000_000


class Batch(NamedTuple):
    rows: list[Row]
    texts: list[str]
    is_first: bool


@dataclass(frozen=True)
class PostStream:
    """An open file of posts. Its batches hold every row in order, those with no text too."""

    source: StrPath
    names: list[str]
    text_name: str
    # A plain file with one post a line.
    is_lines: bool
    batches: Iterator[Batch]
    schema: Schema
    # If the source is a folder whose files may be read apart from each other.
    folder: Folder | None = None


@contextmanager
def open_posts(
    source: StrPath, text: Column | None = None, batch_rows: int = BATCH_ROWS, encoding: str | None = None
) -> Iterator[PostStream]:
    """Open a file, a folder of files, a public data set, or "-" for standard input. It needs no label column."""
    source, text, _ = located(source, text)
    if source not in ("-", "") and Path(source).is_dir():
        folder = Folder.survey(Path(source), text, encoding)
        with closing(folder.rows()) as rows:
            batches = batched(rows, folder.text_at, batch_rows)
            yield PostStream(
                source, folder.names, folder.names[folder.text_at], folder.is_lines, batches, folder.schema, folder
            )
        return
    with open_unlabelled(source, text, encoding) as (table, text_at):
        batches = batched(table.rows(text_at), text_at, batch_rows)
        yield PostStream(source, table.names, table.names[text_at], table.is_lines, batches, table.schema)


def stream_texts(source: StrPath, text: Column | None = None, encoding: str | None = None) -> Iterator[list[str]]:
    """A corpus in batches: the lines of a plain file, or a table's text column."""
    with open_posts(source, text, encoding=encoding) as posts:
        for batch in posts.batches:
            yield batch.texts


def batched(rows: Iterator[Row], text_at: int, batch_rows: int = BATCH_ROWS) -> Iterator[Batch]:
    is_first = True
    while True:
        taken, texts, size = [], [], 0
        for row in rows:
            taken.append(row)
            texts.append(text := cell_text(row[text_at]))
            size += len(text) + 10 * len(row)
            if size > _BATCH_CHARACTERS or len(taken) == batch_rows:
                break
        if not taken:
            return
        check_post_length(max(map(len, texts)))
        yield Batch(taken, texts, is_first)
        is_first = False
