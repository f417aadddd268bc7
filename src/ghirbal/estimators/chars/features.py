"""What the network sees of each word: its letters in three views, how common it is, and the entries that it may be.

Saved models hold these hashes, so a change to them needs a new format version.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel, wide
from ghirbal.text.characters import ARABIC, DIGIT, kinds
from ghirbal.text.hashing import IS_WORD, MIX, Hashes, mix
from ghirbal.text.matching.known import ONE_SLIP, OWN, SAME_SHAPE, UNKNOWN, WITH_NEXT, Ranks, shapes
from ghirbal.text.matching.search import DISGUISED, WRITTEN, Matches
from ghirbal.text.matching.words import POST_START, Bytes, Words, key_of
from ghirbal.text.packed import CodePoints, Offsets, encode
from ghirbal.text.restoration.prices import NAT

# A word has three bags of features: as it is written, as the entry that it may be a disguise of, and as the common word
# that it may be a slip for.
AS_WRITTEN, AS_ENTRY, AS_COMMON = range(3)
BAGS = 3
# Only the start of an endless word is read.
_MOST_LETTERS, _MOST_STUCK = 24, 4
_FEATURES_PER_LETTER, _FEATURES_PER_WORD = 7, 36
_EDGE = 32
# The band of frequency that most insults are in.
_USUAL_BAND = 4
# Consonants that sound alike, in both scripts. An h after the second letters makes the first: sh, kh, gh.
_SOUNDS = "بپbp تطt6 جچjg حه7h خ5x دذضظd رr زz سصثs ش4 ع3 غ8 فڤfv قكگkqc9 لl مm نn"
_WITH_H = {"س": "ش", "ق": "خ", "ج": "غ", "ت": "س", "د": "د"}
(
    _LETTERS, _SHAPE, _SOUND, _WORD, _PAIR, _STANDING, _NEAR, _ENTRY, _GROUP, _GUESS, _GUESS_RIVAL,
    _GUESS_STANDING, _INSIDE,
) = range(1, 14)  # fmt: skip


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
    # The known words; and the entries, with the key and group of each. Group 0 is of innocent phrases.
    known: Words
    entries: Words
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
    """The features of all words, and where each bag ends. Those that name a word or its letters are `IS_WORD`.

    Without `guessing`, a word that is neither known nor certainly an entry is only some unknown word.
    """
    readings = np.count_nonzero(evidence.matches[:, DISGUISED]["entry"] >= 0) + evidence.ranks[:, 1:].any(axis=1).sum()
    letters = words.bounds[-1] + _MOST_LETTERS * readings
    hashes = np.empty(_FEATURES_PER_LETTER * letters + _FEATURES_PER_WORD * len(words.gaps), np.uint64)
    ends = np.zeros(BAGS * len(words.gaps) + 1, np.int64)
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
        view[size] = letter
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


@inline
def _as_entry(match: np.void, evidence: Evidence, hashes: Hashes, count: int) -> int:
    group = wide(evidence.groups[match["entry"]])
    hashes[count] = _naming(_ENTRY, evidence.entry_keys[match["entry"]])
    hashes[count + 1] = _describing(_GROUP, group, 0, 0)
    hashes[count + 2] = _describing(_GROUP, group, min(wide(match["letters"]), 6), 1 + match["clitics"] // (5 * NAT))
    return count + 3


@tight_kernel
def _as_word(
    words: Words, word: int, previous: np.uint64, tables: Tables, view: CodePoints, hashes: Hashes, count: int
) -> int:
    start, end = words.bounds[word], words.bounds[word + 1]
    key = key_of(words.sums, start, end)
    hashes[count], hashes[count + 1] = _naming(_WORD, key), _naming(_PAIR, mix(previous, key * MIX))
    if end - start == 1:
        return count + 2
    return _spelling(words.letters[start : min(end, start + _MOST_LETTERS)], tables, view, hashes, count + 2)


@inline
def _as_listed(
    match: np.void,
    previous: np.uint64,
    evidence: Evidence,
    tables: Tables,
    view: CodePoints,
    hashes: Hashes,
    count: int,
) -> int:
    """The features that the entry would have if it stood here as it is listed."""
    first_word, after_entry = evidence.entries.posts[match["entry"]], _as_entry(match, evidence, hashes, count)
    return _as_word(evidence.entries, first_word, previous, tables, view, hashes, after_entry)


@inline
def _as_guess(match: np.void, word: int, evidence: Evidence, hashes: Hashes, count: int) -> int:
    """How far the word is from the entry, and how near to an innocent word."""
    ranks, group = evidence.ranks[word], wide(evidence.groups[match["entry"]])
    cost, letters = (wide(match["cost"]) + match["clitics"] // 3) // (3 * NAT), min(wide(match["letters"]), 7)
    standing = 4 * _band(ranks[OWN]) + 2 * (match["last"] > word) + match["certain"]
    hashes[count] = _describing(_GUESS, group, letters, cost)
    hashes[count + 1] = _describing(_GUESS_STANDING, cost, letters, standing)
    hashes[count + 2] = _describing(_GUESS_RIVAL, cost, _band(ranks[SAME_SHAPE]), _band(ranks[ONE_SLIP]))
    return count + 3


@inline
def _is_stuck(words: Words, word: int, kind: Bytes) -> bool:
    """Whether it is a few digits or Latin letters written against an Arabic word."""
    start, end = words.bounds[word], words.bounds[word + 1]
    if end - start > _MOST_STUCK or not DIGIT <= kind[words.letters[start]] < ARABIC:
        return False
    follows = words.gaps[word] != POST_START and words.spans[word - 1, 1] == words.spans[word, 0]
    leads = (
        word + 1 < len(words.gaps)
        and words.gaps[word + 1] != POST_START
        and words.spans[word + 1, 0] == words.spans[word, 1]
    )
    return bool(
        (follows and kind[words.letters[start - 1]] == ARABIC) or (leads and kind[words.letters[end]] == ARABIC)
    )


@inline
def _nearest(ranks: Ranks) -> int:
    """The column of the known word that a doubtful one is likeliest to stand for; `OWN` if there is none."""
    for column in (WITH_NEXT, SAME_SHAPE, ONE_SLIP):
        if UNKNOWN != ranks[column] != ranks[OWN]:
            return column
    return OWN


@tight_kernel
def _hash_words(
    words: Words, evidence: Evidence, guessing: bool, tables: Tables, view: CodePoints, hashes: Hashes, ends: Offsets
) -> None:
    count, previous, innocent_to, certain_to, guessed_to, spelt_to = 0, np.uint64(0), -1, -1, -1, -1
    for word in range(len(words.gaps)):
        start, end, gap = words.bounds[word], words.bounds[word + 1], wide(words.gaps[word])
        written, disguised = evidence.matches[word, WRITTEN], evidence.matches[word, DISGUISED]
        band, previous = _band(evidence.ranks[word, OWN]), np.uint64(0) if gap == POST_START else previous
        # An entry that is spelt out letter by letter is that word, and its other letters are nothing.
        is_spelt = word > spelt_to and disguised["certain"] and disguised["last"] - word + 1 >= disguised["letters"] > 2
        if is_spelt:
            letter_kind, count = wide(tables.kinds[words.letters[start]]), count + 1
            hashes[count - 1] = _describing(
                _STANDING, _USUAL_BAND, min(wide(disguised["letters"]), 7), 4 * letter_kind + gap
            )
            count, spelt_to = _as_listed(disguised, previous, evidence, tables, view, hashes, count), disguised["last"]
        if word <= spelt_to or (
            written["entry"] < 0 and not disguised["certain"] and _is_stuck(words, word, tables.kinds)
        ):
            ends[BAGS * word + 1 : BAGS * word + BAGS + 1] = count
            continue
        hashes[count] = _describing(_STANDING, band, min(end - start, 7), 4 * tables.kinds[words.letters[start]] + gap)
        hashes[count + 1] = _describing(_INSIDE, 0, 0, 0)
        count += 1 + (word <= guessed_to)
        if written["entry"] >= 0 and word > innocent_to:
            count, certain_to = _as_entry(written, evidence, hashes, count), max(certain_to, written["last"])
            innocent_to = written["last"] if evidence.groups[written["entry"]] == 0 else innocent_to
        # A long entry, letter for letter, inside a word that nobody knows is glued to other words.
        certain = disguised["certain"] or (band == 0 and disguised["cost"] == 0 and disguised["letters"] > 3)
        is_guessed = disguised["entry"] >= 0 and word > innocent_to and (guessing or certain)
        is_guessed &= written["entry"] < 0 or disguised["merit"] > written["merit"]
        if is_guessed and not certain and disguised["last"] > word:
            is_guessed = not evidence.matches[word + 1, DISGUISED]["certain"]
        if is_guessed:
            count, guessed_to = _as_guess(disguised, word, evidence, hashes, count), disguised["last"]
            certain_to = max(certain_to, guessed_to) if certain else certain_to
        if guessing or band or word <= certain_to or not evidence.doubtful[word]:
            count = _as_word(words, word, previous, tables, view, hashes, count)
        ranks = evidence.ranks[word]
        nearest = _nearest(ranks) if guessing else OWN
        hashes[count] = _describing(_NEAR, nearest, _band(ranks[nearest]), band)
        count = ends[BAGS * word + AS_WRITTEN + 1] = count + (nearest != OWN)
        if is_guessed:
            count = _as_listed(disguised, previous, evidence, tables, view, hashes, count)
        ends[BAGS * word + AS_ENTRY + 1] = count
        if nearest != OWN:
            count = _as_word(
                evidence.known, evidence.known.posts[ranks[nearest] - 1], previous, tables, view, hashes, count
            )
        previous, ends[BAGS * word + AS_COMMON + 1] = key_of(words.sums, start, end), count
