"""Normalised posts as one row of letters with no gaps, cut into words. Any stretch of it is hashed in constant time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel, tight_kernel, wide
from ghirbal.text.characters import ARABIC, DIGIT, EMOJI, MARK, SPACE, kinds, lower
from ghirbal.text.hashing import MIX, Hashes, mix
from ghirbal.text.normalizer import MENTION
from ghirbal.text.packed import CodePoints, Offsets, Packed, encode

Bytes = NDArray[np.uint8]

# What stands before a word.
POST_START, BLANK, SYMBOLS, BLANK_AND_SYMBOLS = range(4)
LONGEST_STRETCH = 48

_POWERS = np.cumprod(np.array([1] + [MIX] * LONGEST_STRETCH, np.uint64))
_STAR, _MENTION = ord("*"), encode(MENTION)


class Words(NamedTuple):
    """Word `i` is `letters[bounds[i]:bounds[i + 1]]`, and post `p` has the words `posts[p]` to `posts[p + 1]`."""

    letters: CodePoints
    bounds: Offsets
    posts: Offsets
    # Each word's start and end in the packed characters.
    spans: Offsets
    gaps: Bytes
    # The hash of the letters up to each place.
    sums: Hashes


def cut(texts: Packed) -> Words:
    """An emoji is a word and a mention is none. A row of stars inside a word stands for its missing letters."""
    size = len(texts.characters)
    words = Words(
        np.empty(size, np.uint32), np.zeros(size + 1, np.int64), np.zeros(len(texts.offsets), np.int64),
        np.empty((size, 2), np.int64), np.empty(size, np.uint8), np.zeros(size + 1, np.uint64),
    )  # fmt: skip
    _cut(*texts, kinds(), words)
    count = words.posts[-1]
    return words._replace(bounds=words.bounds[: count + 1], spans=words.spans[:count], gaps=words.gaps[:count])


@tight_kernel
def _cut(characters: CodePoints, offsets: Offsets, kind: Bytes, words: Words) -> None:
    count = size = 0
    for post in range(1, len(offsets)):
        at, end, gap = offsets[post - 1], offsets[post], 0
        while at < end:
            first, start = kind[characters[at]], at
            at += 1
            if _is_mention(characters, start, end):
                at, gap = start + len(_MENTION), gap | BLANK
                continue
            if first < DIGIT and first != EMOJI:
                gap |= BLANK if first == SPACE else SYMBOLS
                continue
            while (
                first != EMOJI
                and at < end
                and _goes_on(characters, at, end, kind)
                and not _is_seam(characters, start, at, end, kind)
            ):
                at += 1
            for place in range(start, at):
                words.letters[size] = lower(wide(characters[place]))
                words.sums[size + 1] = words.sums[size] * MIX + np.uint64(words.letters[size])
                size += 1
            words.gaps[count] = POST_START if count == words.posts[post - 1] else gap or SYMBOLS
            words.spans[count, 0], words.spans[count, 1], words.bounds[count + 1] = start, at, size
            count, gap = count + 1, 0
        words.posts[post] = count


@inline
def _is_mention(characters: CodePoints, at: int, end: int) -> bool:
    same = 0
    while same < len(_MENTION) and at + same < end and characters[at + same] == _MENTION[same]:
        same += 1
    return same == len(_MENTION)


@inline
def _goes_on(characters: CodePoints, at: int, end: int, kind: Bytes) -> bool:
    if characters[at] == _STAR:
        return bool(characters[at - 1] == _STAR or (at + 1 < end and characters[at + 1] == _STAR))
    return bool(kind[characters[at]] >= DIGIT or kind[characters[at]] == MARK)


@inline
def _is_seam(characters: CodePoints, start: int, at: int, end: int, kind: Bytes) -> bool:
    """Whether a word meets a number or another script here. One odd character may stand for a letter, so it is none."""
    before, after = kind[characters[at - 1]], kind[characters[at]]
    if before == after or min(before, after) < DIGIT or at - start < 2 or end - at < 2:
        return False
    if kind[characters[at - 2]] != before or kind[characters[at + 1]] != after:
        return False
    # Arabizi has pairs of digits among its letters.
    return bool(ARABIC in (before, after) or (after == DIGIT and end - at > 2 and kind[characters[at + 2]] == DIGIT))


@inline
def _sum(sums: Hashes, start: int, end: int) -> np.uint64:
    return np.uint64(sums[end] - sums[start] * _POWERS[min(end - start, LONGEST_STRETCH)])


@inline
def key_of(sums: Hashes, start: int, end: int) -> np.uint64:
    return mix(MIX, _sum(sums, start, min(end, start + LONGEST_STRETCH)))


@inline
def key_without(sums: Hashes, start: int, end: int, left_out: int) -> np.uint64:
    """The key of a stretch less one letter."""
    return mix(MIX, _sum(sums, start, left_out) * _POWERS[end - left_out - 1] + _sum(sums, left_out + 1, end))


def text_keys(words: Words) -> Hashes:
    """The key of each post's letters, without its gaps."""
    return stretch_keys(words.sums, words.bounds[words.posts])


@kernel
def stretch_keys(sums: Hashes, bounds: Offsets) -> Hashes:
    keys = np.empty(len(bounds) - 1, np.uint64)
    for at in range(len(keys)):
        keys[at] = key_of(sums, bounds[at], bounds[at + 1])
    return keys
