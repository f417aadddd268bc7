"""Reading posts a batch at a time, so that memory does not grow with the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from ghirbal.data.cells import Row, cell_text
from ghirbal.data.formats import open_table
from ghirbal.data.names import Column
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.limits import check_post_length

_BATCH_ROWS = 4_096
_BATCH_CHARACTERS = 2_000_000


class Batch(NamedTuple):
    rows: list[Row]
    texts: list[str]


@dataclass(frozen=True)
class Posts:
    """An open file of posts. Its batches hold every row in order, those with no text too."""

    source: StrPath
    names: list[str]
    text_name: str
    # A plain file with one post a line.
    is_lines: bool
    batches: Iterator[Batch]


@contextmanager
def open_posts(source: StrPath, text: Column | None = None) -> Iterator[Posts]:
    """Open a path, or "-" for standard input. It needs no label column."""
    with open_table(source, [text], labelled=False) as table:
        if not table.head and not (table.has_header and table.names):
            raise InputError(f"{table.source} is empty: it has no rows of posts.")
        text_at = table.finder().text(text)
        names = ["text" if at == text_at and not table.has_header else name for at, name in enumerate(table.names)]
        yield Posts(source, names, names[text_at], table.is_lines, batched(table.rows(), text_at))


def stream_texts(source: StrPath, text: Column | None = None) -> Iterator[list[str]]:
    """A corpus in batches: the lines of a plain file, or a table's text column."""
    with open_posts(source, text) as posts:
        for batch in posts.batches:
            yield batch.texts


def batched(rows: Iterator[Row], text_at: int) -> Iterator[Batch]:
    while True:
        taken, texts, size = [], [], 0
        for row in rows:
            taken.append(row)
            texts.append(text := cell_text(row[text_at]))
            size += len(text) + 10 * len(row)
            if size > _BATCH_CHARACTERS or len(taken) == _BATCH_ROWS:
                break
        if not taken:
            return
        check_post_length(max(map(len, texts)))
        yield Batch(taken, texts)
