"""Grouping more records than fit in memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_BUCKET_BITS = 8
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_RECORD = np.dtype([("key", np.uint64), ("value", np.int64)])

Records = tuple[NDArray[np.uint64], NDArray[np.int64]]


class Spill:
    """Keys with values. Past `capacity` records they go to files, such that equal keys share a file."""

    def __init__(self, folder: Path, capacity: int = 1 << 21) -> None:
        self._paths = [folder / f"spill-{bucket}" for bucket in range(1 << _BUCKET_BITS)]
        self._capacity = capacity
        self._held = [np.empty(0, _RECORD)]
        self._spilled = False

    def add(self, keys: NDArray[np.uint64], values: NDArray[np.int64]) -> None:
        self._held.append(np.rec.fromarrays([keys, values], dtype=_RECORD))
        if sum(map(len, self._held)) > self._capacity:
            self._write()

    def groups(self) -> Iterator[Records]:
        """Lots that each hold every record of their keys, sorted by key and then by arrival."""
        if not self._spilled:
            yield _by_key(np.concatenate(self._held))
            return
        self._write()
        for path in self._paths:
            yield _by_key(np.fromfile(path, _RECORD))
            path.unlink()

    def _write(self) -> None:
        records = np.concatenate(self._held)
        buckets = ((records["key"] * _SCATTER) >> np.uint64(64 - _BUCKET_BITS)).astype(np.uint8)
        ends = np.cumsum(np.bincount(buckets, minlength=len(self._paths)))
        for path, part in zip(self._paths, np.split(records[np.argsort(buckets, kind="stable")], ends), strict=False):
            with path.open("ab") as file:
                part.tofile(file)
        self._held, self._spilled = [np.empty(0, _RECORD)], True


def _by_key(records: NDArray[np.void]) -> Records:
    ordered = records[np.argsort(records["key"], kind="stable")]
    return ordered["key"], ordered["value"]


def run_starts(keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Where sorted keys take a new value."""
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts
