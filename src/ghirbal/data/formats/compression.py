"""The compressions that go around text formats. In both, a file may be several, end to end."""

import zlib
from collections.abc import Callable
from compression import gzip, zstd
from functools import partial
from io import BufferedIOBase, BufferedReader
from pathlib import Path
from typing import NamedTuple

from ghirbal.files import StrPath

DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError)


class Compression(NamedTuple):
    magic: bytes
    open: Callable[..., BufferedIOBase]
    compress: Callable[[bytes], bytes]


BY_SUFFIX = {
    ".gz": Compression(b"\x1f\x8b", gzip.open, partial(gzip.compress, compresslevel=3, mtime=0)),
    ".zst": Compression(b"\x28\xb5\x2f\xfd", zstd.open, zstd.compress),
}


def named_by(path: StrPath | None) -> Compression | None:
    return BY_SUFFIX.get(Path(path or "").suffix.lower())


def found_in(file: BufferedReader) -> Compression | None:
    return next((kind for kind in BY_SUFFIX.values() if file.peek(4).startswith(kind.magic)), None)
