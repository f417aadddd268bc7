"""From a path to lines of text, whatever the compression and the encoding."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ghirbal.data import limits
from ghirbal.data.formats import compression, encodings
from ghirbal.errors import InputError
from ghirbal.files import StrPath

_BLOCK = 1 << 18


def format_suffix(path: StrPath) -> str:
    return Path(Path(path).stem if compression.named_by(path) else path).suffix.lower()


@dataclass(frozen=True)
class File:
    """A file that can be read more than once, under the name that the user knows."""

    path: Path
    name: str
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        return format_suffix(self.name)

    @contextmanager
    def bytes(self, rows_are_lines: bool = True) -> Iterator[io.BufferedReader]:
        with self.path.open("rb") as packed:
            content = kind.open(packed) if (kind := compression.found_in(packed)) else packed
            limited = _Limited(self.name, packed, content, rows_are_lines)
            if content is not packed:
                limited.look_for_bomb()
            yield io.BufferedReader(limited, _BLOCK)

    @contextmanager
    def lines(self, rows_are_lines: bool = True) -> Iterator[io.TextIOWrapper]:
        """The text, with line ends as they were written."""
        with self.bytes(rows_are_lines) as content:
            try:
                yield io.TextIOWrapper(content, self._encoding, newline="")
            except UnicodeDecodeError as error:
                raise InputError(
                    f"{self.name} is mostly "
                    f"{self._encoding.removesuffix('-sig').upper()}, but line {self._first_bad_line():,} is not. "
                    "Repair that line, or name the file's encoding with --encoding."
                ) from error

    @cached_property
    def _encoding(self) -> str:
        with self.bytes(rows_are_lines=False) as content:
            blocks = chain([start := content.read(_BLOCK)], iter(partial(content.read, _BLOCK), b""))
            telling = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        return encodings.encoding_of(self.name, start, telling, self.encoding)

    def _first_bad_line(self) -> int:
        with self.bytes() as content:
            lines = enumerate(io.TextIOWrapper(content, self._encoding, errors="replace"), 1)
            return next((number for number, line in lines if "\ufffd" in line), 1)


class _Limited(io.RawIOBase):
    """Refuses an endless row or a decompression bomb before it fills memory."""

    def __init__(self, name: str, packed: BinaryIO, content: io.BufferedIOBase, rows_are_lines: bool) -> None:
        self._name, self._packed, self._content, self._rows_are_lines = name, packed, content, rows_are_lines
        self._size = self._row_size = 0

    def readable(self) -> bool:
        return True

    def look_for_bomb(self) -> None:
        """Decompress the start and drop it: a bomb is then refused before any time goes on its rows."""
        buffer = bytearray(_BLOCK)
        while self._packed.tell() * limits.MAX_EXPANSION < limits.FREELY_EXPANDED_BYTES and self.readinto(buffer):
            pass
        self._content.seek(0)
        self._size = self._row_size = 0

    def readinto(self, buffer: Any) -> int:
        try:
            block = self._content.read(min(len(buffer), _BLOCK))
        except compression.DAMAGE as error:
            raise InputError(f"{self._name} is a damaged or cut-off gzip or Zstandard file. Copy it again.") from error
        self._size += len(block)
        limits.check_expansion(self._name, self._packed.tell(), self._size)
        self._row_size = 0 if b"\n" in block or b"\r" in block else self._row_size + len(block)
        if not self._rows_are_lines:
            limits.check_unstreamed(self._name, self._row_size)
        elif self._row_size > limits.MAX_ROW_BYTES:
            raise limits.row_too_long(self._name)
        buffer[: len(block)] = block
        return len(block)


@contextmanager
def open_file(source: StrPath, encoding: str | None = None) -> Iterator[File]:
    """Standard input and pipes are copied to a temporary file, since a format is told by reading ahead."""
    path, is_stdin = Path(source), source == "-"
    name = "standard input" if is_stdin else str(source)
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if is_stdin else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {name[:300]}: {error.strerror}. Give the path of a file.") from error
        if is_stdin or not path.is_file():
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        yield File(path, name, encoding)
