"""What the network sees of each word: its letters in three views, how common it is, and the entries that it may be.

Saved models hold these hashes, so a change to them needs a new format version.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel, wide
from ghirbal.text.characters import DIGIT, kinds
from ghirbal.text.hashing import IS_WORD, MIX, Hashes, mix
from ghirbal.text.matching.known import ONE_SLIP, OWN, SAME_SHAPE, UNKNOWN, WITH_NEXT, Ranks, shapes
from ghirbal.text.matching.search import DISGUISED, WRITTEN, Matches
from ghirbal.text.matching.words import POST_START, Bytes, Words, key_of
from ghirbal.text.packed import CodePoints, Offsets, encode
from ghirbal.text.restoration.prices import NAT

# Only the start of an endless word is read.
_MOST_LETTERS = 24
_FEATURES_PER_LETTER, _FEATURES_PER_WORD = 6, 24
_EDGE = 32
# Consonants that sound alike, in both scripts. An h after the second letters makes the first: sh, kh, gh.
_SOUNDS = "بپbp تطt6 جچjg حه7h خ5x دذضظd رr زz سصثs ش4 ع3 غ8 فڤfv قكگkqc9 لl مm نn"
_WITH_H = {"س": "ش", "ق": "خ", "ج": "غ", "ت": "س", "د": "د"}
(
    _LETTERS, _SHAPE, _SOUND, _WORD, _PAIR, _STANDING, _NEAR, _NEAR_STANDING, _ENTRY, _GROUP, _GUESSED_ENTRY, _GUESS,
    _GUESS_STANDING, _INSIDE,
) = range(1, 15)  # fmt: skip


class Tables(NamedTuple):
    kinds: Bytes
    shapes: CodePoints
    # The consonant that a letter sounds like, and the one that it makes with an h; 0 for none.
    sounds: CodePoints
    sounds_with_h: CodePoints


class Evidence(NamedTuple):
    """What the word lists say of some words."""

    ranks: Ranks
    doubtful: NDArray[np.bool_]
    matches: Matches
    # The key of each known word, and the key and group of each entry. Group 0 is of innocent phrases.
    known_keys: Hashes
    entry_keys: Hashes
    groups: Bytes


@cache
def _tables() -> Tables:
    sounds, with_h = np.zeros((2, 0x700), np.uint32)
    for alike in _SOUNDS.split():
        sounds[encode(alike)] = ord(alike[0])
        with_h[encode(alike)] = ord(_WITH_H.get(alike[0], "\0"))
    with_h[ord("c")] = ord("ش")
    return Tables(kinds(), shapes(), sounds, with_h)


def hash_words(words: Words, evidence: Evidence, guessing: bool) -> tuple[Hashes, Offsets]:
    """The features of all words, and where each word's end. Those that name a word or its letters are `IS_WORD`.

    Without `guessing`, a word that is neither known nor certainly an entry is only some unknown word.
    """
    hashes = np.empty(_FEATURES_PER_LETTER * words.bounds[-1] + _FEATURES_PER_WORD * len(words.gaps), np.uint64)
    ends = np.zeros(len(words.bounds), np.int64)
    _hash_words(words, evidence, guessing, _tables(), np.empty(_MOST_LETTERS + 2, np.uint32), hashes, ends)
    return hashes[: ends[-1]], ends


@inline
def _naming(kind: int, key: np.uint64) -> np.uint64:
    return mix(mix(MIX, np.uint64(kind)), key) | IS_WORD


@inline
def _describing(kind: int, first: int, second: int, third: int) -> np.uint64:
    return mix(MIX, np.uint64(kind << 48 | first << 32 | second << 16 | third)) & ~IS_WORD


@tight_kernel
def _band(rank: int) -> int:
    """0 for an unknown word, then one more for each halving of frequency beyond the 500 commonest."""
    band = int(rank != UNKNOWN)
    while rank > 500:
        band, rank = band + 1, rank // 2
    return band


@tight_kernel
def _ngrams(view: CodePoints, size: int, kind: int, shortest: int, longest: int, hashes: Hashes, count: int) -> int:
    """Write the n-grams of `view[1:size]` between two edges, and the whole of it."""
    view[0] = view[size] = _EDGE
    whole = np.uint64(kind)
    for start in range(size + 1):
        key, whole = mix(MIX, np.uint64(kind)), mix(whole, np.uint64(view[start]))
        for at in range(start, min(start + longest, size + 1)):
            key = mix(key, np.uint64(view[at]))
            if at - start + 1 >= shortest:
                hashes[count] = key | IS_WORD
                count += 1
    hashes[count] = whole | IS_WORD
    return count + (kind != _LETTERS)


@tight_kernel
def _spelling(letters: CodePoints, tables: Tables, view: CodePoints, hashes: Hashes, count: int) -> int:
    size = 1
    for letter in letters:
        view[size] = ord("0") if tables.kinds[letter] == DIGIT and len(letters) > 12 else letter
        size += 1
    count, size = _ngrams(view, size, _LETTERS, 3, 5, hashes, count), 1
    for at, letter in enumerate(letters):
        if at == 0 or letter != letters[at - 1] or letter == ord("ٮ"):
            view[size] = tables.shapes[letter]
            size += 1
    if letters[0] > 0x7F or letters[-1] > 0x7F:
        count = _ngrams(view, size, _SHAPE, 4, 5, hashes, count)
    size = 1
    for at, letter in enumerate(letters):
        sound = tables.sounds[letter] if letter < len(tables.sounds) else 0
        if letter == ord("h") and at and letters[at - 1] < 0x7F and tables.sounds_with_h[letters[at - 1]]:
            view[size - 1] = tables.sounds_with_h[letters[at - 1]]
        elif (
            sound and not (size > 1 and sound == view[size - 1]) and not (letter == ord("ه") and at + 1 == len(letters))
        ):
            view[size] = sound
            size += 1
    return _ngrams(view, size, _SOUND, 4, 4, hashes, count) if size > 2 else count


@tight_kernel
def _hash_words(
    words: Words, evidence: Evidence, guessing: bool, tables: Tables, view: CodePoints, hashes: Hashes, ends: Offsets
) -> None:
    count, previous, innocent_to, certain_to, guessed_to, inside = 0, np.uint64(0), -1, -1, -1, 0
    for word in range(len(words.gaps)):
        start, end, ranks = words.bounds[word], words.bounds[word + 1], evidence.ranks[word]
        written, disguised, gap = (
            evidence.matches[word, WRITTEN],
            evidence.matches[word, DISGUISED],
            wide(words.gaps[word]),
        )
        key, band, letter_kind = (
            key_of(words.sums, start, end),
            _band(ranks[OWN]),
            wide(tables.kinds[words.letters[start]]),
        )
        hashes[count] = _describing(_STANDING, band, min(end - start, 7), 4 * letter_kind + gap)
        count += 1
        if written["entry"] >= 0 and word > innocent_to:
            group, certain_to = wide(evidence.groups[written["entry"]]), max(certain_to, written["last"])
            innocent_to = written["last"] if group == 0 else innocent_to
            hashes[count] = _naming(_ENTRY, evidence.entry_keys[written["entry"]])
            hashes[count + 1] = _describing(_GROUP, group, 0, 0)
            hashes[count + 2] = _describing(
                _GROUP, group, min(wide(written["letters"]), 6), 1 + written["clitics"] // (5 * NAT)
            )
            count += 3
        is_new = written["entry"] < 0 or disguised["merit"] > written["merit"]
        if disguised["entry"] >= 0 and word > innocent_to and is_new and (guessing or disguised["certain"]):
            entry, group = evidence.entry_keys[disguised["entry"]], wide(evidence.groups[disguised["entry"]])
            cost = (wide(disguised["cost"]) + disguised["clitics"] // 3) // (3 * NAT)
            letters, broken = min(wide(disguised["letters"]), 7), wide(disguised["last"] > word)
            hashes[count] = _naming(_ENTRY if disguised["certain"] else _GUESSED_ENTRY, entry)
            hashes[count + 1] = _describing(_GROUP if disguised["certain"] else _GUESS, group, 0, 0)
            hashes[count + 2] = _describing(_GUESS, group, letters, 1 + cost)
            hashes[count + 3] = _describing(
                _GUESS_STANDING, cost, letters, 64 * _band(ranks[ONE_SLIP]) + 2 * band + broken
            )
            count, inside = count + 4, group
            guessed_to = disguised["last"]
            certain_to = max(certain_to, guessed_to) if disguised["certain"] else certain_to
        elif word <= guessed_to:
            hashes[count] = _describing(_INSIDE, inside, 0, 0)
            count += 1
        if guessing or not evidence.doubtful[word] or band or word <= certain_to:
            hashes[count], hashes[count + 1] = _naming(_WORD, key), _naming(_PAIR, mix(previous, key * MIX))
            count += 1 + (gap != POST_START)
            if end - start > 1:
                count = _spelling(words.letters[start : min(end, start + _MOST_LETTERS)], tables, view, hashes, count)
        for column in range(SAME_SHAPE, WITH_NEXT + 1 if guessing else 0):
            if UNKNOWN != ranks[column] != ranks[OWN]:
                # An unknown word's likeliest reading counts as that word itself.
                likeliest = column == WITH_NEXT or (
                    band == 0 and (column == SAME_SHAPE or ranks[SAME_SHAPE] == UNKNOWN)
                )
                hashes[count] = _naming(_WORD if likeliest else _NEAR, evidence.known_keys[ranks[column] - 1])
                hashes[count + 1] = _describing(_NEAR_STANDING, column, _band(ranks[column]), band)
                count += 2
        previous, ends[word + 1] = key, count
