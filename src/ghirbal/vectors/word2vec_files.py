"""word2vec's two file formats. Both start with a line that gives the number of words and of dimensions."""

from collections.abc import Iterable, Iterator
from io import BufferedIOBase, BufferedReader
from itertools import chain
from pathlib import Path

import numpy as np

from ghirbal.data.formats.compression import named_by
from ghirbal.data.formats.streams import format_suffix
from ghirbal.errors import InputError
from ghirbal.files import StrPath, atomic_file
from ghirbal.progress import track
from ghirbal.vectors.kernels import Floats
from ghirbal.vectors.vectors import FORMAT, Vectors

MAX_DIMENSIONS = 20_000
_MAX_LINE = 30 * MAX_DIMENSIONS
_JUDGED_LINES = 100

Entry = tuple[bytes, bytes]


def export_vectors(vectors: Vectors, file: StrPath) -> None:
    """Write vectors in word2vec's format.

    Args:
        vectors: The vectors.
        file: A name that ends in `.bin` gives binary, and any other text. `.gz` or `.zst` after either compresses.
    """
    if FORMAT.holds(Path(file).resolve().parent):
        raise InputError(f"{file} is inside a vector set, whose files must stay as they are. Choose another folder.")
    binary, numbers = format_suffix(file) == ".bin", " ".join(["%.9g"] * vectors.dim)
    opener = kind.open if (kind := named_by(file)) else open
    with atomic_file(file) as draft, opener(draft, "wb") as out:
        out.write(f"{len(vectors)} {vectors.dim}\n".encode())
        for word, row in zip(track(vectors.words, "Writing"), vectors.matrix, strict=True):
            values = row.astype("<f4").tobytes() if binary else (numbers % tuple(row.tolist())).encode()
            out.write(b"%s %s\n" % (word.encode("utf-8", "backslashreplace"), values))


def read_word2vec(stream: BufferedReader, name: str) -> tuple[list[str], Floats]:
    """Either format, told by its content. Text may lack the first line, as GloVe's files do."""
    lines = (line for line in iter(lambda: stream.readline(_MAX_LINE), b"") if not line.isspace())
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    has_header = len(fields) == 2 and all(field.isdigit() and len(field) < 12 for field in fields)
    dim = int(fields[1]) if has_header else len(fields) - 1
    if not 0 < dim <= MAX_DIMENSIONS or not (has_header or _text_entry(first, dim)):
        raise InputError(f"{name} is not a word2vec file of up to {MAX_DIMENSIONS:,} dimensions, or a gensim model.")
    if has_header and _is_binary(stream.peek(), dim):
        words, matrix = _collect(_binary_entries(stream, dim), dim)
    else:
        words, matrix = _collect(_text_entries(lines if has_header else chain([first], lines), dim, name), dim)
    if has_header and len(words) != int(fields[0]):
        raise InputError(f"{name} promises {int(fields[0]):,} words and holds {len(words):,}. Copy it again.")
    return words, matrix


def _is_binary(head: bytes, dim: int) -> bool:
    """Floats soon hold a control character or a byte sequence that UTF-8 forbids."""
    if all(_text_entry(line, dim) for line in head.split(b"\n")[:_JUDGED_LINES] if line.strip()):
        return False
    return any(character == "\ufffd" or character < "\t" for character in head.decode("utf-8", "replace")[:-1])


def _text_entry(line: bytes, dim: int) -> Entry | None:
    word, *values = line.strip().rsplit(None, dim) or [b""]
    try:
        with np.errstate(over="ignore"):
            return (word, np.array(values, "<f4").tobytes()) if len(values) == dim else None
    except ValueError:
        return None


def _text_entries(lines: Iterable[bytes], dim: int, name: str) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if (entry := _text_entry(line, dim)) is None:
            raise InputError(f"Entry {number:,} of {name} is not a word followed by {dim} numbers. Repair that line.")
        yield entry


def _binary_entries(stream: BufferedIOBase, dim: int) -> Iterator[Entry]:
    held, size = b"", 4 * dim
    while len(held) < _MAX_LINE and (more := stream.read(_MAX_LINE)):
        held, at = held + more, 0
        while (space := held.find(b" ", at)) >= 0 and space + size < len(held):
            yield held[at:space].lstrip(b"\n"), held[space + 1 : space + 1 + size]
            at = space + 1 + size
        held = held[at:]


def _collect(entries: Iterable[Entry], dim: int) -> tuple[list[str], Floats]:
    # The header's count is not trusted with an allocation.
    words, values = [], bytearray()
    for word, row in track(entries, "Reading"):
        words.append(word.decode("utf-8", "replace"))
        values += row
    return words, np.frombuffer(values, "<f4").reshape(-1, dim)
