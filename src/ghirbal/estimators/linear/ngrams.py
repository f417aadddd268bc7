"""Character and word n-grams as 64-bit hashes, and the table from hash to column."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel, wide
from ghirbal.text.characters import ARABIC, DIGIT, MARK, SPACE, kinds, lower
from ghirbal.text.packed import CodePoints, Offsets, Packed

Hashes = NDArray[np.uint64]
Kinds = NDArray[np.uint8]

# Saved models hold these hashes: a change to them or to the features needs a new format version.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_WORD, _PAIR = np.uint64(0x243F6A8885A308D3), np.uint64(0x13198A2E03707344)
# The lowest bit tells word features from character features, which are scaled apart.
IS_WORD = np.uint64(1)
_EDGE = np.uint64(32)
_SHIFT = np.uint64(32)

FEATURES_PER_CHARACTER = 10
ABSENT = 0


@inline
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _MIX
    return state ^ (state >> _SHIFT)


@kernel
def hash_post(text: CodePoints, kind: Kinds, squeeze: bool, hashes: Hashes) -> int:
    """Write the post's features: 2 to 5 characters within a word and its edges, words, and pairs of words."""
    count = at = 0
    previous = np.uint64(0)
    while at < len(text):
        if kind[text[at]] == SPACE:
            at += 1
            continue
        # Each of these is the hash of the last one, two, three or four characters.
        one = _mix(_MIX, _EDGE)
        two = three = four = word = _WORD
        length, last = 0, -1
        lone = kind[text[at]] < DIGIT and kind[text[at]] != MARK
        while True:
            inside = at < len(text) and (length == 0 if lone else kind[text[at]] >= DIGIT or kind[text[at]] == MARK)
            character = lower(wide(text[at])) if inside else 32
            at += inside
            if squeeze and character == last and kind[character] == ARABIC:
                continue
            last, value = character, np.uint64(character)
            five, four, three, two = _mix(four, value), _mix(three, value), _mix(two, value), _mix(one, value)
            one, word = _mix(_MIX, value), _mix(word, value)
            length += 1
            hashes[count], hashes[count + 1] = two & ~IS_WORD, three & ~IS_WORD
            hashes[count + 2], hashes[count + 3] = four & ~IS_WORD, five & ~IS_WORD
            count += min(length, 4)
            if not inside:
                break
        if not lone or text[at - 1] > 0x2100:
            hashes[count], hashes[count + 1] = word | IS_WORD, _mix(_mix(_PAIR, previous), word) | IS_WORD
            count += 2 if previous else 1
            previous = word
    return count


@kernel
def _hash_posts(characters: CodePoints, offsets: Offsets, kind: Kinds, squeeze: bool, hashes: Hashes) -> Offsets:
    ends = np.zeros(len(offsets), np.int64)
    for post in range(1, len(offsets)):
        text = characters[offsets[post - 1] : offsets[post]]
        ends[post] = ends[post - 1] + hash_post(text, kind, squeeze, hashes[ends[post - 1] :])
    return ends


def hash_posts(texts: Packed, squeeze: bool) -> tuple[Hashes, Offsets]:
    hashes = np.empty(FEATURES_PER_CHARACTER * len(texts.characters) + 4, np.uint64)
    ends = _hash_posts(*texts, kinds(), squeeze, hashes)
    return hashes[: ends[-1]], ends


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
