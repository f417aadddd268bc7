"""Posts that are disguised throughout: their dots moved, or their letters swapped for like sounds.

Word by word, such edits are too dear to undo, and many spell another valid word. A post is read this way only if it is
far likelier so than as it stands. Then each of its words is open to doubt, and its neighbours help to read it.
"""

from typing import NamedTuple

import numpy as np

from ghirbal.jit import tight_kernel
from ghirbal.text.characters import DIGIT
from ghirbal.text.packed import CodePoints, Offsets, Packed, gather
from ghirbal.text.restoration.alphabet import FIRST_LATIN, LETTER_CODES, SIGN, Signs
from ghirbal.text.restoration.changes import NO_CHANGES, Changes
from ghirbal.text.restoration.pairs import EDGE, Pairs, pair_bonus, shipped_pairs, word_hash
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT, NEVER
from ghirbal.text.restoration.sieve import Sieve, extended, may_hold
from ghirbal.text.restoration.swaps import Swaps, find_words, make_up_word, new_word_cost, swap_cost, swaps
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE, ROOT, Costs, walk
from ghirbal.text.restoration.workspace import COVER, Integers, Knowledge

# All chosen on training posts. A post is looked at if this many of its words, and this share, are not valid.
_FEWEST_UNKNOWN, _LEAST_UNKNOWN_SHARE = 2, 0.125
# How much likelier a disguise must make the post, the most that a word adds, and what one still unknown takes off.
_LEAST_GAIN, _MOST_WORD_GAIN, _STILL_UNKNOWN = 6 * NAT, 15 * NAT, 1 * NAT
# A post with fewer valid words even then is in another language, or in none.
_LEAST_VALID_SHARE = 0.5
# A name that recurs within this many words is no further evidence.
_REMEMBERED = 30
# The readings of a word that are found, and those that are weighed beside its neighbours'.
_FOUND, _WEIGHED = 400, 6
_FIRST_DOTLESS, _LAST_DOTLESS = SIGN["ٮ"], SIGN["ٯ"]


class _Room(NamedTuple):
    seen: Signs
    # Each Arabic word's start, end, cost if it is valid (else 0), hash, and the rank of its chosen reading.
    words: Integers
    gains: Integers
    stack: Integers
    found: Signs
    found_costs: Integers
    # For each of the readings weighed: the post's letters, and for each word its total, hash and the reading before.
    letters: Signs
    paths: Integers


def read_throughout(texts: Packed, known: Knowledge, sieve: Sieve) -> Changes:
    """The words that are read as others in such posts. Each is a guess. Covers them in `texts`."""
    size, manners = int(np.diff(texts.offsets).max(initial=0)) + 1, swaps()
    room = _Room(
        np.empty(size, np.uint8),
        np.empty((size // 3 + 1, 5), np.int64),
        np.empty(len(manners.costs), np.int64),
        np.empty((LONGEST_WORD * FIRST_LATIN, 2), np.int64),
        np.empty((_FOUND, LONGEST_WORD), np.uint8),
        np.empty(_FOUND, np.int64),
        np.empty((_WEIGHED, size), np.uint8),
        np.empty((size // 3 + 1, _WEIGHED, 3), np.int64),
    )
    read, places = np.empty_like(texts.characters), np.empty((len(texts.characters) // 2 + 1, 3), np.int64)
    places = places[: _read(*texts, known, sieve, manners, shipped_pairs(), room, read, places)]
    return Changes(places, gather(read, places[:, 0], places[:, 1])) if len(places) else NO_CHANGES


@tight_kernel
def _read(
    characters: CodePoints,
    offsets: Offsets,
    known: Knowledge,
    sieve: Sieve,
    manners: Swaps,
    pairs: Pairs,
    room: _Room,
    read: CodePoints,
    places: Integers,
) -> int:
    count = 0
    for post in range(len(offsets) - 1):
        offset = offsets[post]
        words = room.words[: _suspect_words(characters[offset : offsets[post + 1]], known, sieve, room)]
        manner = _likeliest_manner(known, manners, room, words) if len(words) else -1
        if manner < 0:
            continue
        _weigh_readings(known, manners, manners.costs[manner], room, words)
        _follow_likeliest(pairs, room, words)
        valid = 0
        for index in range(len(words)):
            start, end, chosen = words[index, 0], words[index, 1], words[index, 4]
            valid += _valid_cost(known, room.letters[chosen], start, end) > 0
        if valid < _LEAST_VALID_SHARE * len(words):
            continue
        for index in range(len(words)):
            start, end, chosen = words[index, 0], words[index, 1], words[index, 4]
            changed = False
            for at in range(start, end):
                read[offset + at] = LETTER_CODES[room.letters[chosen, at]]
                changed |= room.letters[chosen, at] != room.seen[at]
            if changed:
                places[count, 0], places[count, 1], places[count, 2] = offset + start, offset + end, 0
                count += 1
                for at in range(start, end):
                    characters[offset + at] = COVER
    return count


@tight_kernel
def _valid_cost(known: Knowledge, letters: Signs, start: int, end: int) -> int:
    node = walk(known.nodes, ROOT, letters, start, end)
    return known.nodes[node]["cost"] if node != NOWHERE and known.nodes[node]["standing"] else 0


@tight_kernel
def _unknown_cost(known: Knowledge, word: Signs) -> int:
    node = walk(known.nodes, ROOT, word, 0, len(word))
    return min(new_word_cost(known, word), known.nodes[node]["cost"] if node != NOWHERE else IMPOSSIBLE)


@tight_kernel
def _suspect_words(text: CodePoints, known: Knowledge, sieve: Sieve, room: _Room) -> int:
    """Fill `seen` and `words`. Returns how many there are; 0 if the post is ordinary, or is written without dots."""
    kind, sign, seen, words = known.kind, known.sign, room.seen, room.words
    count = unknown = dotless = at = 0
    while at < len(text):
        start, highest, hashed = at, 0, 0
        while at < len(text) and kind[text[at]] >= DIGIT:
            seen[at] = letter = sign[text[at]]
            highest, hashed = max(highest, letter), extended(hashed, letter)
            at += 1
        dotless += _FIRST_DOTLESS <= highest <= _LAST_DOTLESS
        if highest < FIRST_LATIN and 1 < at - start <= LONGEST_WORD:
            words[count, 0], words[count, 1], words[count, 3] = start, at, hashed
            unknown += not may_hold(sieve, hashed)
            count += 1
        at += 1
    if unknown < max(_FEWEST_UNKNOWN, _LEAST_UNKNOWN_SHARE * count) or 2 * dotless >= count:
        return 0
    for index in range(count):
        words[index, 2] = _valid_cost(known, seen, words[index, 0], words[index, 1])
    return count


@tight_kernel
def _recurs(words: Integers, index: int) -> bool:
    earlier = max(index - _REMEMBERED, 0)
    while words[earlier, 3] != words[index, 3]:
        earlier += 1
    return earlier < index


@tight_kernel
def _likeliest_manner(known: Knowledge, manners: Swaps, room: _Room, words: Integers) -> int:
    """The manner of swapping that explains the post best; -1 if none explains it far better than no disguise."""
    gains, best = room.gains, 0
    for manner in range(len(gains)):
        gains[manner] = 0
    # Valid words mostly count against a disguise, so they are looked at only if the others make a case for one.
    for valid in (False, True):
        for index in range(len(words)):
            start, end, listed = words[index, 0], words[index, 1], words[index, 2]
            if (listed > 0) != valid or _recurs(words, index):
                continue
            written = room.seen[start:end]
            count = find_words(known, manners, written, room.stack, room.found, room.found_costs)
            as_written = listed if valid else _unknown_cost(known, written)
            for manner in range(len(gains)):
                least = NEVER if valid else as_written + _STILL_UNKNOWN
                for row in range(count):
                    if room.found_costs[row] < least:
                        cost = swap_cost(manners.costs[manner], written, room.found[row])
                        least = min(least, room.found_costs[row] + cost)
                gains[manner] += min(as_written - least, _MOST_WORD_GAIN)
        for manner in range(len(gains)):
            best = manner if gains[manner] > gains[best] else best
        if gains[best] < _LEAST_GAIN:
            return -1
    return best


@tight_kernel
def _weigh_readings(known: Knowledge, manners: Swaps, costs: Costs, room: _Room, words: Integers) -> None:
    """Fill `letters` and `paths` with each word's likeliest readings, and their costs and hashes."""
    found, totals = room.found, room.found_costs
    for index in range(len(words)):
        start, end = words[index, 0], words[index, 1]
        written = room.seen[start:end]
        count = find_words(known, manners, written, room.stack, found, totals)
        totals[count] = make_up_word(known, costs, written, found[count, : end - start])
        for row in range(count + 1):
            totals[row] += swap_cost(costs, written, found[row])
        for rank in range(_WEIGHED):
            best = 0
            for row in range(count + 1):
                best = row if totals[row] < totals[best] else best
            for at in range(start, end):
                room.letters[rank, at] = found[best, at - start]
            room.paths[index, rank, 0], room.paths[index, rank, 1] = totals[best], word_hash(found[best, : end - start])
            totals[best] = NEVER


@tight_kernel
def _follow_likeliest(pairs: Pairs, room: _Room, words: Integers) -> None:
    """Viterbi's search over pairs of words. Fills the last column of `words`."""
    paths, last, chosen = room.paths, len(words) - 1, 0
    for index in range(len(words)):
        for rank in range(_WEIGHED):
            this, least = paths[index, rank], NEVER
            for before in range(_WEIGHED if index else 1):
                total, hashed = (paths[index - 1, before, 0], paths[index - 1, before, 1]) if index else (0, EDGE)
                total -= pair_bonus(pairs, hashed, this[1])
                if total < least:
                    least, this[2] = total, before
            this[0] += least - (pair_bonus(pairs, this[1], EDGE) if index == last else 0)
    for rank in range(_WEIGHED):
        chosen = rank if paths[last, rank, 0] < paths[last, chosen, 0] else chosen
    for index in range(last, -1, -1):
        words[index, 4], chosen = chosen, paths[index, chosen, 2]
