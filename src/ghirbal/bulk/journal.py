"""The finished blocks of a long job, kept beside its output so that the job can go on after it was stopped.

A ledger says which rows and settings each block came from. A block is used again only if those are the same and its
bytes are whole, so neither a changed input nor a crash in mid-write can put a wrong row in the output.
"""

import hashlib
import io
import os
import pickle
import shutil
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ghirbal.bulk.parts import join_parts
from ghirbal.data.datasets.streaming import Batch
from ghirbal.data.formats.folders import Folder
from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.progress import log
from ghirbal.workers import Run

# The digest of a block's source, and the block's size and checksum.
_ENTRY = struct.Struct("<16sQI")
# A job that fails before this many blocks leaves nothing behind.
_WORTH_KEEPING = 4
_PARTS = "parts"


@dataclass(frozen=True)
class Journal:
    folder: Path
    settings: str
    blocks: BinaryIO
    ledger: BinaryIO

    def through(self, run: Run[Batch, bytes], batches: Iterable[Batch]) -> Iterator[tuple[Batch, bytes]]:
        """Each batch with its block: from an earlier run as far as that holds, and then from `run`."""
        batches, rows = iter(batches), 0
        for batch in batches:
            if (block := self._earlier(batch, run)) is None:
                batches = chain([batch], batches)
                break
            rows += len(batch.rows)
            yield batch, block
        if rows:
            log.info(f"Resuming: {rows:,} rows were done.")
        self.blocks.truncate()
        self.ledger.truncate()
        for batch, block in run(batches):
            for file, content in ((self.blocks, block), (self.ledger, self._entry(batch, block))):
                file.write(content)
                file.flush()
            yield batch, block

    def through_files(self, run: Run[Any, Any], folder: Folder, first: Batch) -> Iterator[int]:
        """The number of rows of each file, which a worker has read and written, now or in an earlier run."""
        # Only a block's answers can show that a model is the same one.
        [(_, block)] = run([first])
        self.blocks.truncate()
        self.ledger.truncate()
        return join_parts(folder, run, self.folder / _PARTS, self._entry(first, block).hex(), self.blocks)

    def publish(self, end: bytes, target: Path) -> None:
        """For a text format, the blocks are the output."""
        self.blocks.write(end)
        self.blocks.flush()
        os.fsync(self.blocks.fileno())
        self.blocks.close()
        (self.folder / "blocks").replace(target)

    def _earlier(self, batch: Batch, run: Run[Batch, bytes]) -> bytes | None:
        start, entry = self.blocks.tell(), self.ledger.read(_ENTRY.size)
        if len(entry) == _ENTRY.size and (size := _ENTRY.unpack(entry)[1]) <= os.fstat(self.blocks.fileno()).st_size:
            block = self.blocks.read(size)
            # The first block is made again: only its answers can show that a model is the same one.
            if entry == self._entry(batch, block) and (not batch.is_first or (batch, block) in run([batch])):
                return block
        self.blocks.seek(start)
        self.ledger.seek(-len(entry), os.SEEK_CUR)
        return None

    def _entry(self, batch: Batch, block: bytes) -> bytes:
        # Only hashed, never loaded. `fast` makes equal rows give equal bytes.
        pickler = pickle.Pickler(source := io.BytesIO(), protocol=5)
        pickler.fast = True
        pickler.dump((self.settings, batch.rows))
        # From the usual start, an empty block's checksum is 0, so zeros that a crash left would pass for one.
        return _ENTRY.pack(hashlib.sha256(source.getbuffer()).digest(), len(block), zlib.crc32(block, 1))


@contextmanager
def open_journal(target: StrPath, settings: str) -> Iterator[Journal]:
    from filelock import FileLock, Timeout

    folder = Path(f"{Path(target).resolve()}.ghirbal-work")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"Another job is writing {target}. Wait for it, or give the output another name.") from error
    try:
        with lock, _updating(folder / "blocks") as blocks, _updating(folder / "ledger") as ledger:
            yield Journal(folder, settings, blocks, ledger)
    except BaseException:
        if _is_worth_keeping(folder):
            log.warning(f"The rows done so far are kept in {folder}. The same command goes on from there.")
        else:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder)


def _is_worth_keeping(folder: Path) -> bool:
    ledger = folder / "ledger"
    has_blocks = ledger.is_file() and ledger.stat().st_size >= _WORTH_KEEPING * _ENTRY.size
    return has_blocks or any(folder.glob(f"{_PARTS}/part-*"))


def _updating(path: Path) -> BinaryIO:
    path.touch()
    return path.open("r+b")
