"""Writing a file of posts out again, with what was computed from each post."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ghirbal.data.names import distinct_names
from ghirbal.data.streaming import Batch, Posts
from ghirbal.data.writing import is_stdout, write_lines, write_table
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import progress

_LINE_BREAKS = re.compile(r"[\r\n]+")


def write_extended(
    posts: Posts,
    target: StrPath | None,
    added: Sequence[str],
    compute: Callable[[list[str]], Sequence[Sequence[Any]]],
    text_names: Collection[str] = (),
    as_json: bool = False,
) -> int:
    """Write every row followed by the `added` columns, which `compute` gives for a batch of texts. Counts the rows.

    An added name that the file already uses is numbered. `text_names` are the added columns that hold text.
    """
    names = distinct_names([*posts.names, *added])
    texts = [free for name, free in zip(added, names[len(posts.names) :], strict=True) if name in text_names]
    batches = _Counted(posts, target)
    rows = (row + cells for batch in batches for row, *cells in zip(batch.rows, *compute(batch.texts), strict=True))
    write_table(target, names, rows, [posts.text_name, *texts], as_json)
    return batches.rows


def write_texts(posts: Posts, target: StrPath | None, rewrite: Callable[[list[str]], list[str]]) -> int:
    """Write each post as `rewrite` leaves it, one a line. Counts the rows."""
    batches = _Counted(posts, target)
    texts = (text for batch in batches for text in rewrite(batch.texts))
    write_lines(target, (_LINE_BREAKS.sub(" ", text) if "\n" in text or "\r" in text else text for text in texts))
    return batches.rows


class _Counted:
    """The batches on their way to a target, with a progress bar unless they go to the screen."""

    def __init__(self, posts: Posts, target: StrPath | None) -> None:
        self._posts, self._target, self.rows = posts, target, 0
        source = Path(posts.source)
        if target is not None and Path(target).is_file() and source.is_file() and source.samefile(target):
            raise InputError(f"{target} is the input, which would be lost. Give the output another name.")

    def __iter__(self) -> Iterator[Batch]:
        with nullcontext(lambda _: None) if is_stdout(self._target) else progress("Writing", None) as advance:
            for batch in self._posts.batches:
                yield batch
                self.rows += len(batch.rows)
                advance(len(batch.rows))
