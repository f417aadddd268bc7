"""Character and word n-grams as 64-bit hashes."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel, wide
from ghirbal.text.characters import ARABIC, DIGIT, MARK, SPACE, kinds, lower
from ghirbal.text.hashing import IS_WORD, MIX, Hashes, mix
from ghirbal.text.packed import CodePoints, Offsets, Packed

Kinds = NDArray[np.uint8]

# Saved models hold these hashes: a change to them or to the features needs a new format version.
_WORD, _PAIR = np.uint64(0x243F6A8885A308D3), np.uint64(0x13198A2E03707344)
_EDGE = np.uint64(32)

FEATURES_PER_CHARACTER = 10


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
        one = mix(MIX, _EDGE)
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
            five, four, three, two = mix(four, value), mix(three, value), mix(two, value), mix(one, value)
            one, word = mix(MIX, value), mix(word, value)
            length += 1
            hashes[count], hashes[count + 1] = two & ~IS_WORD, three & ~IS_WORD
            hashes[count + 2], hashes[count + 3] = four & ~IS_WORD, five & ~IS_WORD
            count += min(length, 4)
            if not inside:
                break
        if not lone or text[at - 1] > 0x2100:
            hashes[count], hashes[count + 1] = word | IS_WORD, mix(mix(_PAIR, previous), word) | IS_WORD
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
