"""From a path to lines of text, whatever the compression and the encoding."""

import codecs
import io
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ghirbal.data import compression, limits
from ghirbal.errors import InputError
from ghirbal.files import StrPath

_BLOCK = 1 << 18
_ARABIC_WORD = re.compile(rb"(?<![A-Za-z])[\xc1-\xed]{2}")  # in Windows-1256
# ه, و or ي after a letter in ISO 8859-6. Windows-1256 has French letters there, and its own ي at 0xED.
_ISO_LETTERS = re.compile(rb"[\xc1-\xea][\xe7\xe8\xea]")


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
        encoding = self.encoding or self._encoding()
        with self.bytes(rows_are_lines) as content:
            try:
                yield io.TextIOWrapper(content, encoding, newline="")
            except UnicodeDecodeError as error:
                raise InputError(
                    f"{self.name} is mostly {encoding.removesuffix('-sig').upper()}, but line "
                    f"{self._first_bad_line(encoding):,} is not. Repair that line, or save the file again as UTF-8."
                ) from error

    def _encoding(self) -> str:
        """A byte-order mark decides. Without one, text is UTF-8 or a legacy Arabic or Western encoding."""
        with self.bytes(rows_are_lines=False) as content:
            if (marked := json.detect_encoding(start := content.read(_BLOCK))) in ("utf-16", "utf-32"):
                return marked
            blocks = chain([start], iter(partial(content.read, _BLOCK), b""))
            telling = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        if telling.count(0) > 1 + len(telling) // 1000:
            raise InputError(
                f"{self.name} is not text, a workbook or Parquet, or it is UTF-16 with no byte-order mark. "
                "Save it as UTF-8."
            )
        return "utf-8-sig" if _is_utf8(telling) else _legacy_encoding(telling)

    def _first_bad_line(self, encoding: str) -> int:
        with self.bytes() as content:
            lines = enumerate(io.TextIOWrapper(content, encoding, errors="replace"), 1)
            return next((number for number, line in lines if "\ufffd" in line), 1)


def _legacy_encoding(block: bytes) -> str:
    if not _ARABIC_WORD.search(block):
        return "cp1252"
    return "iso8859-6" if len(_ISO_LETTERS.findall(block)) > block.count(0xED) else "cp1256"


def _is_utf8(block: bytes) -> bool:
    """A few damaged bytes leave a file UTF-8: any other reading would garble all of its Arabic."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(block)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return (text.count("\ufffd") - block.count("\ufffd".encode())) * 2 <= beyond_ascii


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
