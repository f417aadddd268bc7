"""64-bit hashes of words and n-grams, and the table from hash to column. Saved models hold these hashes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel

Hashes = NDArray[np.uint64]

MIX = np.uint64(0x9E3779B97F4A7C15)
# The lowest bit picks no slot, so it is free to tell two kinds of feature apart.
IS_WORD = np.uint64(1)
ABSENT = 0
_SHIFT = np.uint64(32)


@inline
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * MIX
    return state ^ (state >> _SHIFT)


class Vocabulary(NamedTuple):
    """An open-addressing table. A slot holds half of a hash above its column; columns start at 1."""

    hashes: Hashes
    slots: Hashes

    @classmethod
    def of(cls, hashes: Hashes) -> Vocabulary:
        slots = np.zeros(1 << (3 * len(hashes) + 1).bit_length(), np.uint64)
        _fill(hashes, slots)
        return cls(hashes, slots)

    def is_word(self) -> NDArray[np.bool_]:
        return np.append(False, (self.hashes & IS_WORD).astype(bool))


@inline
def _first_slot(hashed: np.uint64, slots: Hashes) -> np.uint64:
    return (hashed >> IS_WORD) & np.uint64(len(slots) - 1)


@kernel
def _fill(hashes: Hashes, slots: Hashes) -> None:
    for column in range(len(hashes)):
        slot = _first_slot(hashes[column], slots)
        while slots[slot]:
            slot = (slot + IS_WORD) & np.uint64(len(slots) - 1)
        slots[slot] = hashes[column] >> _SHIFT << _SHIFT | np.uint64(column + 1)


@inline
def column_of(hashed: np.uint64, slots: Hashes) -> np.uint32:
    slot = _first_slot(hashed, slots)
    while slots[slot] and (slots[slot] ^ hashed) >> _SHIFT:
        slot = (slot + IS_WORD) & np.uint64(len(slots) - 1)
    return np.uint32(slots[slot])
