"""From words to numbers, without a Python string for each word of a text.

Words are told apart by a 64-bit hash alone: among 30 million words, two share one with a chance of 1 in 40,000.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel
from ghirbal.text.characters import SPACE, kinds
from ghirbal.text.packed import CodePoints, Offsets, Packed

Hashes = NDArray[np.uint64]

UNKNOWN = -2
_MULTIPLIER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_NEWLINE = ord("\n")


class Words(NamedTuple):
    """Texts split at spaces. Text `i` has the words from `offsets[i]` to `offsets[i + 1]`."""

    characters: CodePoints
    spans: NDArray[np.int64]
    hashes: Hashes
    offsets: Offsets
    # Equal for texts with the same words in the same order.
    text_hashes: Hashes

    def lines(self, chosen: NDArray[np.int64]) -> CodePoints:
        """The chosen words, each followed by a line break."""
        spans = self.spans[chosen]
        lengths = spans[:, 1] - spans[:, 0] + 1
        ends = np.cumsum(lengths)
        places = np.arange(lengths.sum()) + np.repeat(spans[:, 1] + 1 - ends, lengths)
        lines: CodePoints = self.characters.take(places, mode="clip")
        lines[ends - 1] = _NEWLINE
        return lines


def split(texts: Packed) -> Words:
    room = (len(texts.characters) + len(texts.offsets)) // 2 + 1
    spans, hashes = np.empty((room, 2), np.int64), np.empty(room, np.uint64)
    offsets, text_hashes = texts.offsets.copy(), np.empty(len(texts.offsets) - 1, np.uint64)
    _split(texts.characters, offsets, kinds(), spans, hashes, text_hashes)
    return Words(texts.characters, spans[: offsets[-1]], hashes[: offsets[-1]], offsets, text_hashes)


@inline
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _MULTIPLIER
    return state ^ (state >> _HALF)


@kernel
def _split(
    text: CodePoints, offsets: Offsets, kind: NDArray[np.uint8], spans: Offsets, hashes: Hashes, text_hashes: Hashes
) -> None:
    count = at = 0
    for post in range(1, len(offsets)):
        end, whole = offsets[post], _MULTIPLIER
        while at < end:
            start, word = at, _MULTIPLIER
            while at < end and kind[text[at]] != SPACE:
                word = _mix(word, np.uint64(text[at]))
                at += 1
            if at == start:
                at += 1
                continue
            spans[count, 0], spans[count, 1], hashes[count] = start, at, word
            whole, count = _mix(whole, word), count + 1
        offsets[post], text_hashes[post - 1] = count, whole


class Lexicon:
    """Numbers words from 0, in the order in which they were first added."""

    def __init__(self) -> None:
        self.size = 0
        # Each slot holds a hash and its number plus one.
        self._slots = np.zeros((16, 2), np.uint64)

    def add(self, hashes: Hashes) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Each word's number, and the places where new words first stand."""
        self._reserve(self.size + len(hashes))
        numbers, new = np.empty(len(hashes), np.int32), np.zeros(len(hashes), bool)
        self.size = _probe(self._slots, hashes, numbers, new, self.size)
        return numbers, np.flatnonzero(new)

    def find(self, hashes: Hashes) -> NDArray[np.int32]:
        """Each word's number, or UNKNOWN."""
        numbers = np.empty(len(hashes), np.int32)
        _probe(self._slots, hashes, numbers, np.zeros(0, bool), self.size)
        return numbers

    def _reserve(self, words: int) -> None:
        if 3 * words > 2 * len(self._slots):
            held, hashes = self._slots[self._slots[:, 1] > 0], np.empty(self.size, np.uint64)
            hashes[held[:, 1] - np.uint64(1)] = held[:, 0]
            self._slots, self.size = np.zeros((1 << (3 * words // 2).bit_length(), 2), np.uint64), 0
            self.add(hashes)


@kernel
def _probe(slots: Hashes, hashes: Hashes, numbers: NDArray[np.int32], new: NDArray[np.bool_], size: int) -> int:
    """Look each hash up, and add the absent ones unless `new` is empty."""
    mask = len(slots) - 1
    for index in range(len(hashes)):
        slot = np.int64(hashes[index]) & mask
        while slots[slot, 1] != 0 and slots[slot, 0] != hashes[index]:
            slot = (slot + 1) & mask
        if slots[slot, 1] == 0 and len(new) > 0:
            size += 1
            slots[slot, 0], slots[slot, 1], new[index] = hashes[index], size, True
        numbers[index] = np.int64(slots[slot, 1]) - 1 if slots[slot, 1] != 0 else UNKNOWN
    return size
