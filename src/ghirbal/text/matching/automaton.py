"""Comparing signs with every form at once, 64 forms to a number, with at most one slip."""

from typing import Any

import numpy as np

from ghirbal.jit import tight_kernel, wide
from ghirbal.text.hashing import Hashes
from ghirbal.text.matching.forms import READABLE
from ghirbal.text.matching.words import Bytes
from ghirbal.text.restoration.prices import NAT

# The rows of marks. They are for the forms whose start fits the signs so far: with no slip, with a wrong or swapped
# letter, with one dropped, with a stray one, and with all but the last sign, which may be half of a swap.
FITS, WRONG, DROPPED, STRAY, _HALF_SWAPPED = range(5)
ROWS = 5
# Digits, dotless and decorated letters cost no more than this, and spell no other word.
UNMISTAKABLE = 2 * NAT
_DROP, _SWAP, _STRAY = 17 * NAT // 2, 15 * NAT // 2, 19 * NAT // 2
_ALL = ~np.uint64(0)


@tight_kernel
def begin(marks: Hashes, end: int) -> None:
    for row in range(ROWS):
        marks[row, :end] = _ALL if row == FITS else np.uint64(0)


@tight_kernel
def advance(marks: Hashes, fitting: Hashes, at: int, sign: int, slips: bool, first: Any, end: Any) -> bool:
    """Take the sign at a place, for the blocks of forms from `first` to `end`. Whether any form still fits."""
    fits, wrong, dropped, stray, half = marks[FITS], marks[WRONG], marks[DROPPED], marks[STRAY], marks[_HALF_SWAPPED]
    before, here, after = fitting[max(at - 1, 0), sign], fitting[at, sign], fitting[at + 1, sign]
    alive = np.uint64(0)
    if slips:
        for block in range(first, end):
            wrong[block] = wrong[block] & here[block] | fits[block] | half[block] & before[block]
            alive |= wrong[block]
        for block in range(first, end):
            half[block] = fits[block] & after[block]
            dropped[block] = (dropped[block] | fits[block]) & after[block]
            alive |= dropped[block]
        for block in range(first, end):
            stray[block] = stray[block] & before[block] | fits[block]
            alive |= stray[block]
    for block in range(first, end):
        fits[block] &= here[block]
        alive |= fits[block]
    return bool(alive)


@tight_kernel
def cheapest(seen: Bytes, letters: Bytes, length: int, costs: Bytes) -> tuple[int, int]:
    """The least cost of reading the signs as the letters, and the cost of its dearest step."""
    size, total, dearest = len(seen), 0, 0
    if size == length:
        for at in range(size):
            total += costs[seen[at], letters[at]]
            dearest = max(dearest, wide(costs[seen[at], letters[at]]))
        best = total
        for at in range(size - 1 if dearest > UNMISTAKABLE else 0):
            straight = wide(costs[seen[at], letters[at]]) + costs[seen[at + 1], letters[at + 1]]
            crossed = wide(costs[seen[at + 1], letters[at]]) + costs[seen[at], letters[at + 1]]
            best = min(best, total - straight + crossed + _SWAP)
        return best, dearest
    # The odd letter moves from the start to the end, and one pair changes with each step.
    dropped = wide(length > size)
    for at in range(min(size, length)):
        total += costs[seen[at + 1 - dropped], letters[at + dropped]]
    best = total
    for at in range(min(size, length)):
        total += wide(costs[seen[at], letters[at]]) - costs[seen[at + 1 - dropped], letters[at + dropped]]
        best = min(best, total)
    return best + (_DROP if dropped else _STRAY), READABLE
