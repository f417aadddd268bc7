"""Writing a file of posts out again, with what was computed from each post."""

import errno
import json
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ghirbal import __version__
from ghirbal.bulk.journal import open_journal
from ghirbal.bulk.parts import PartWork, divides_evenly
from ghirbal.data.cells import Row
from ghirbal.data.datasets.streaming import Batch, PostStream
from ghirbal.data.formats.layouts import LINES, Columns, Layout, columns_of
from ghirbal.data.formats.writing import is_stdout, lines_layout, table_layout, write_blocks, write_rows
from ghirbal.data.names import distinct_names
from ghirbal.errors import InputError
from ghirbal.files import StrPath, to_json
from ghirbal.progress import progress
from ghirbal.workers import ALONE, Workers

Compute = Callable[[list[str]], Columns]
Done = Iterable[tuple[Batch, bytes]]


def write_extended(
    posts: PostStream,
    target: StrPath | None,
    added: Sequence[str],
    compute: Compute,
    text_names: Collection[str] = (),
    as_json: bool = False,
    workers: Workers = ALONE,
    settings: object = None,
) -> int:
    """Write every row followed by the `added` columns, which `compute` gives for a batch of texts. Counts the rows.

    An added name that the file already uses is numbered. `text_names` are the added columns that hold text. With the
    `settings` that `compute` depends on, a job that was stopped resumes.
    """
    names = distinct_names([*posts.names, *added])
    texts = [free for name, free in zip(added, names[len(posts.names) :], strict=True) if name in text_names]
    layout = replace(table_layout(target, names, [posts.text_name, *texts], as_json), schema=posts.schema)
    return _Job(posts, target, _Work(layout, compute)).run(workers, settings)


def write_texts(posts: PostStream, target: StrPath | None, compute: Compute, workers: Workers, settings: object) -> int:
    """Write only the one column that `compute` gives, a post a line. Counts the rows."""
    return _Job(posts, target, _Work(lines_layout(target), compute)).run(workers, settings)


@dataclass(frozen=True)
class _Work:
    layout: Layout
    compute: Compute

    def __call__(self, batch: Batch) -> bytes:
        """A block of the output or, for a format that must be written in one piece, the added columns as JSON."""
        added = self.compute(batch.texts)
        if not self.layout.is_streamed:
            return to_json(added, indent=None).encode(errors="surrogatepass")
        kept = () if self.layout.format == LINES else columns_of(batch.rows, len(batch.rows[0]))
        return self.layout.block([*kept, *added], batch.is_first)


@dataclass
class _Job:
    posts: PostStream
    target: StrPath | None
    work: _Work
    rows: int = 0

    def run(self, workers: Workers, settings: object) -> int:
        self._check_target()
        start, layout = list(islice(self.posts.batches, 2)), self.work.layout
        batches, is_short = chain(start, self.posts.batches), len(start) < 2
        work: Callable[[Any], Any] = PartWork(self.work)
        with (replace(workers, threads=1) if is_short else workers).running(work) as run, self._with_room():
            if is_short or settings is None or is_stdout(self.target):
                self._write(self.target, self._counted(run(batches)))
                return self.rows
            target, folder = Path(str(self.target)).resolve(), self.posts.folder
            with open_journal(target, ascii((__version__, settings, layout, self.posts.text_name))) as journal:
                if not layout.is_streamed:
                    shutil.rmtree(journal.folder / "draft", ignore_errors=True)
                    draft = journal.folder / "draft" / target.name
                    self._write(draft, self._counted(journal.through(run, batches)))
                    draft.replace(target)
                    return self.rows
                if workers.ray and folder and divides_evenly(folder):
                    counts = journal.through_files(run, folder, start[0])
                else:
                    counts = (len(batch.rows) for batch, _ in journal.through(run, batches))
                with self._counting() as count:
                    for rows in counts:
                        count(rows)
                journal.publish(layout.end(), target)
        return self.rows

    def _write(self, target: StrPath | None, done: Done) -> None:
        if self.work.layout.is_streamed:
            write_blocks(target, self.work.layout, (block for _, block in done))
        else:
            write_rows(target, self.work.layout, _joined(done))

    def _counted(self, done: Done) -> Done:
        with self._counting() as count:
            for batch, block in done:
                yield batch, block
                count(len(batch.rows))

    @contextmanager
    def _counting(self) -> Iterator[Callable[[int], None]]:
        def count(rows: int) -> None:
            self.rows += rows
            advance(rows)

        with nullcontext(lambda _: None) if is_stdout(self.target) else progress("Writing", None) as advance:
            yield count

    def _check_target(self) -> None:
        if is_stdout(self.target):
            return
        source, target = Path(self.posts.source).resolve(), Path(str(self.target)).resolve()
        if target.is_file() and source.is_file() and source.samefile(target):
            raise InputError(f"{self.target} is the input, which would be lost. Give the output another name.")
        if target.exists() and not target.is_file():
            raise InputError(f"{self.target} is not a file. Give a file name.")
        if source.is_dir() and source in target.parents:
            raise InputError(f"{self.target} is inside the input folder, so it would be read as posts. Put it outside.")

    @contextmanager
    def _with_room(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise InputError(
                f"There is no room for {'the output' if is_stdout(self.target) else self.target} after {self.rows:,} "
                f"rows: {error.strerror}. Free some disk space, and run the command again."
            ) from error


def _joined(done: Done) -> Iterator[Row]:
    for batch, block in done:
        yield from (row + cells for row, *cells in zip(batch.rows, *json.loads(block), strict=True))
