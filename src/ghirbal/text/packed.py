"""Many texts as one array of code points: the form that kernels work on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.limits import check_post_length

CodePoints = NDArray[np.uint32]
Offsets = NDArray[np.int64]

# Small enough for the processor's cache, large enough to hide Python's overhead.
_CHUNK_CHARACTERS = 200_000


class Packed(NamedTuple):
    """Text `i` is `characters[offsets[i]:offsets[i + 1]]`."""

    characters: CodePoints
    offsets: Offsets

    def texts(self) -> list[str]:
        joined = decode(self.characters)
        return [joined[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, rows: Offsets) -> Packed:
        return gather(self.characters, self.offsets[rows], self.offsets[rows + 1])


def encode(text: str) -> CodePoints:
    # A writable copy: Numba would compile every kernel a second time for read-only arrays.
    return np.frombuffer(bytearray(text.encode("utf-32-le", "surrogatepass")), np.uint32)


def decode(characters: CodePoints) -> str:
    return str(characters.data, "utf-32-le", "surrogatepass")


def pack(texts: Sequence[str]) -> Packed:
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
    return Packed(encode("".join(texts)), offsets)


def gather(characters: CodePoints, starts: Offsets, ends: Offsets) -> Packed:
    """The stretches from each start to its end, as texts."""
    offsets = np.append(0, (ends - starts).cumsum())
    return Packed(characters[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)], offsets)


def as_texts(texts: Iterable[str]) -> list[str]:
    """Check what a user passed as a list of posts."""
    if isinstance(texts, str | bytes):
        raise InputError("Expected a list of texts and got one string. Put it in a list: [text].")
    if getattr(texts, "shape", ())[1:] == (1,):
        texts = np.asarray(texts, object)[:, 0]
    if not isinstance(texts, Iterable) or getattr(texts, "ndim", 1) != 1:
        raise InputError(f"Expected a list or one column of texts and got a {type(texts).__name__}.")
    listed = list(texts)
    if not all(issubclass(kind, str) for kind in set(map(type, listed))):
        row, value = next((row, value) for row, value in enumerate(listed) if not isinstance(value, str))
        raise InputError(f"Text number {row + 1} is {value!r:.40}, not a string. Use '' for a missing text.")
    check_post_length(max(map(len, listed), default=0))
    return listed


def chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Consecutive parts of bounded size, so that working memory does not grow with the list."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    start = 0
    while start < len(texts):
        end = int(ends.searchsorted(ends[start] + _CHUNK_CHARACTERS))
        yield texts[start:end]
        start = end
