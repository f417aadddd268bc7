"""A folder's files as parts of a job, each read and written by one of a cluster's workers on a disk that they share."""

import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ghirbal.data.datasets.streaming import Batch, batched
from ghirbal.data.formats.folders import Folder
from ghirbal.files import digest
from ghirbal.progress import log
from ghirbal.workers import Run

# One worker does a whole file. With a larger one than this, handing out batches is faster.
_LARGEST_SHARE = 0.25
_MOST_NOTES = 1000

Blocks = Iterable[tuple[Batch, bytes]]


class Written(NamedTuple):
    path: Path
    rows: int
    # What the worker logged, by level.
    notes: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class Part:
    # The folder's table, with one file.
    folder: Folder
    is_first: bool
    stamp: tuple[int, int]
    # Its name tells the job, the file and the file's state.
    target: Path
    # A file of this run. A worker that does not see it has another disk.
    witness: Path

    def is_within_reach(self) -> bool:
        [file] = self.folder.files
        return self.witness.exists() and os.access(self.witness.parent, os.W_OK) and _stamp(file) == self.stamp

    def write(self, blocks_of: Callable[[Iterator[Batch]], Blocks]) -> Written:
        # Ray may do a part twice at once.
        draft, count = self.target.with_name(f"draft-{uuid.uuid4().hex}"), 0
        with closing(self.folder.rows()) as rows, draft.open("wb") as file:
            batches = batched(rows, self.folder.text_at)
            for batch, block in blocks_of(one._replace(is_first=one.is_first and self.is_first) for one in batches):
                file.write(block)
                count += len(batch.rows)
            file.flush()
            os.fsync(file.fileno())
        return Written(draft.replace(self.target.with_suffix(f".{count}")), count)


@dataclass(frozen=True)
class PartWork:
    """Gives a batch's block, and writes a part. A part that is out of this worker's reach gives None."""

    block: Callable[[Batch], bytes]

    def __call__(self, item: Batch | Part) -> bytes | Written | None:
        if isinstance(item, Batch):
            return self.block(item)
        if not item.is_within_reach():
            return None
        with _noting() as records:
            written = item.write(lambda batches: ((batch, self.block(batch)) for batch in batches))
        return written._replace(notes=tuple((record.levelno, record.getMessage()) for record in records))


def divides_evenly(folder: Folder) -> bool:
    sizes = [file.stat().st_size for file in folder.files]
    return bool(sizes) and max(sizes) <= _LARGEST_SHARE * sum(sizes)


def join_parts(folder: Folder, run: Run[Any, Any], home: Path, job: str, output: BinaryIO) -> Iterator[int]:
    """Append each file's part to the output, and give its number of rows. Parts of the same job in `home` are kept."""
    home.mkdir(exist_ok=True)
    earlier = {path.stem: Written(path, int(path.suffix[1:])) for path in home.glob("part-*.*")}
    (witness := home / f"run-{uuid.uuid4().hex}").touch()
    parts = [_part(folder, file, witness, job) for file in folder.files]
    if rows := sum(earlier[part.target.name].rows for part in parts if part.target.name in earlier):
        log.info(f"Resuming: {rows:,} rows were done.")
    with closing(run(part for part in parts if part.target.name not in earlier)) as fresh:
        for part in parts:
            written = earlier.get(part.target.name) or next(fresh)[1] or part.write(run)
            for level, note in written.notes:
                log.log(level, note)
            with written.path.open("rb") as content:
                shutil.copyfileobj(content, output)
            yield written.rows


def _part(folder: Folder, file: Path, witness: Path, job: str) -> Part:
    own = replace(folder, path=folder.path.absolute(), files=[file.absolute()])
    is_first, stamp = file == folder.files[0], _stamp(file)
    name = digest([job, folder.text, folder.encoding, str(own.path), str(file.absolute()), is_first, stamp])
    return Part(own, is_first, stamp, witness.with_name(f"part-{name}"), witness)


def _stamp(file: Path) -> tuple[int, int]:
    return (file.stat().st_size, file.stat().st_mtime_ns) if os.access(file, os.R_OK) else (-1, -1)


@contextmanager
def _noting() -> Iterator[list[logging.LogRecord]]:
    """A worker's own log is shown to nobody."""
    handler, level = BufferingHandler(_MOST_NOTES), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
