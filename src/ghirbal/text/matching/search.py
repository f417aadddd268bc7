"""The kernels that find, for each word, the best entry that starts there as it is written and in disguise."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel, wide
from ghirbal.text.characters import EMOJI
from ghirbal.text.hashing import Hashes, column_of
from ghirbal.text.matching.forms import LONGEST_FORM, READABLE, Forms
from ghirbal.text.matching.words import BLANK, LONGEST_STRETCH, POST_START, Bytes, Words, key_of
from ghirbal.text.packed import Offsets
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.trie import count_bits

# `entry` is -1 where there is none. `last` is the match's last word, and `letters` the length of its stem. `cost` is
# the disguise's and `clitics` the clitics', in eighths of a nat. A `certain` match has no innocent reading.
MATCH = np.dtype(
    [
        ("entry", "i4"),
        ("last", "i4"),
        ("merit", "i2"),
        ("cost", "u1"),
        ("clitics", "u1"),
        ("letters", "u1"),
        ("certain", "?"),
    ],
    align=True,
)
Matches = NDArray[np.void]
WRITTEN, DISGUISED = range(2)

LONGEST_CLITIC = 4
# Clitics that cost this much, such as a verb's first letter, are too often part of another word.
_UNUSUAL = 5 * NAT
# Other letters than clitics around a stem: an edited clitic, or a word glued on.
_GLUED = 7 * NAT
_DROP, _SWAP, _STRAY, _GAP, _REPEAT = 17 * NAT // 2, 15 * NAT // 2, 19 * NAT // 2, NAT, NAT
# Digits, dotless and decorated letters cost no more than this, and spell no other word.
_UNMISTAKABLE = 2 * NAT
# A slip and two changed letters.
_DEAREST = 21 * NAT
_MOST_WORDS, _MOST_FRAGMENTS, _MOST_COMMON = 5, 3, 2
# The last two rows of `Workspace.marks`.
_HEADS, _FITS = LONGEST_FORM + 1, LONGEST_FORM + 2
_ALL = ~np.uint64(0)
_ONE = np.uint64(1)


class Index(NamedTuple):
    forms: Forms
    # How much each entry is preferred, in eighths of a nat, and how many words it has.
    worth: NDArray[np.int16]
    word_counts: Bytes
    # A table of the prefixes and one of the suffixes, and the cost of each column.
    prefixes: Hashes
    prefix_costs: Bytes
    suffixes: Hashes
    suffix_costs: Bytes
    signs: Bytes
    kinds: Bytes


class Workspace(NamedTuple):
    # The signs of some words without repeats, and the cost of each length of prefix and suffix.
    seen: Bytes
    places: Offsets
    before: Offsets
    after: Offsets
    marks: Hashes


@inline
def _affix_cost(slots: Hashes, costs: Bytes, sums: Hashes, start: int, end: int) -> int:
    return wide(costs[column_of(key_of(sums, start, end), slots)]) if end > start else 0


@tight_kernel
def find(words: Words, doubtful: NDArray[np.bool_], index: Index, work: Workspace, found: Matches) -> None:
    """Only stretches with a doubtful word are searched for disguises."""
    bounds, count = words.bounds, len(words.gaps)
    for first in range(count):
        start, doubts, fragments, lone, whole = bounds[first], 0, 0, 0, 0
        for size in range(LONGEST_CLITIC + 1):
            inside = size < bounds[first + 1] - start
            work.before[size] = (
                _affix_cost(index.prefixes, index.prefix_costs, words.sums, start, start + size)
                if inside
                else IMPOSSIBLE
            )
        for last in range(first, count):
            end = bounds[last + 1]
            if (last > first and words.gaps[last] == POST_START) or end - start > LONGEST_STRETCH:
                break
            if last > first and index.kinds[words.letters[bounds[last]]] == EMOJI:
                continue
            fragments += 1
            doubts += doubtful[last]
            lone += end - bounds[last] == 1
            whole += not doubtful[last] and end - bounds[last] > 3
            if fragments - lone > _MOST_WORDS or fragments > LONGEST_FORM:
                break
            for size in range(LONGEST_CLITIC + 1):
                inside = size < end - bounds[last]
                work.after[size] = (
                    _affix_cost(index.suffixes, index.suffix_costs, words.sums, end - size, end)
                    if inside
                    else IMPOSSIBLE
                )
            _find_written(words, first, last, fragments, index, work, found[first, WRITTEN])
            if (
                doubts
                and whole <= 1
                and fragments - doubts <= _MOST_COMMON
                and fragments - lone <= _MOST_FRAGMENTS
                and index.kinds[words.letters[start]] != EMOJI
            ):
                # Words that could each stand alone have an innocent reading, unless symbols alone part them.
                unbroken = (
                    fragments == 1
                    or lone == fragments > 2
                    or doubts == fragments > lone
                    or not words.gaps[last] & BLANK
                )
                _find_disguised(
                    words, first, last, fragments, whole == 0, unbroken, index, work, found[first, DISGUISED]
                )


@inline
def _takes(letters: int, prefix: int, suffix: int) -> bool:
    """The shorter the stem, the fewer clitics it takes."""
    return max(prefix, suffix) < (IMPOSSIBLE if letters > 3 else _UNUSUAL if letters == 3 else _UNUSUAL - NAT)


@inline
def _offer(
    match: np.void, index: Index, entry: int, last: int, letters: int, cost: int, clitics: int, certain: bool
) -> None:
    merit = index.worth[entry] + 3 * NAT * letters // 2 - cost - clitics // 2
    if match["entry"] < 0 or merit > match["merit"]:
        match["entry"], match["last"], match["merit"], match["letters"] = entry, last, merit, letters
        match["cost"], match["clitics"], match["certain"] = cost, clitics, certain


@inline
def _find_written(
    words: Words, first: int, last: int, fragments: int, index: Index, work: Workspace, match: np.void
) -> None:
    start, end = words.bounds[first], words.bounds[last + 1]
    for prefix in range(LONGEST_CLITIC + 1):
        for suffix in range(LONGEST_CLITIC + 1 if work.before[prefix] < IMPOSSIBLE else 0):
            letters, before, after = end - start - prefix - suffix, work.before[prefix], work.after[suffix]
            if (letters > 1 or prefix + suffix == 0) and _takes(letters, before, after):
                column = column_of(key_of(words.sums, start + prefix, end - suffix), index.forms.written)
                entry = index.forms.written_entries[column]
                if entry >= 0 and fragments <= index.word_counts[entry]:
                    _offer(match, index, entry, last, letters, 0, before + after, True)


@tight_kernel
def _find_disguised(
    words: Words,
    first: int,
    last: int,
    fragments: int,
    may_slip: bool,
    unbroken: bool,
    index: Index,
    work: Workspace,
    match: np.void,
) -> None:
    start, end, size = words.bounds[first], words.bounds[last + 1], 0
    for at in range(start, end):
        letter = words.letters[at]
        # Two stars or dotless teeth are two letters.
        repeated = at > start and letter == words.letters[at - 1] and letter != ord("*") and letter != ord("ٮ")
        if not (repeated or index.kinds[letter] == EMOJI):
            work.seen[size], work.places[size] = index.signs[letter], at
            size += 1
    work.places[size] = end
    for head in range(size - 1):
        prefix = work.places[head] - start
        before = work.before[prefix] if prefix <= LONGEST_CLITIC else IMPOSSIBLE
        if start + prefix >= words.bounds[first + 1]:
            break
        for tail in range(min(size, head + LONGEST_FORM + 1), head + 1, -1):
            suffix, letters = end - work.places[tail], tail - head
            if end - suffix <= words.bounds[last]:
                break
            after = work.after[suffix] if suffix <= LONGEST_CLITIC else IMPOSSIBLE
            usual = _takes(letters, before, after)
            if usual or (letters > 2 and fragments == 1 and min(before, after) < _UNUSUAL):
                repeats = work.places[tail] - work.places[head] > letters
                spent = (_GAP if fragments > 1 else 0) + (_REPEAT if repeats else 0)
                clitics = min(before, _GLUED) + min(after, _GLUED)
                slips = (
                    may_slip
                    and usual
                    and max(before, after) < _UNUSUAL
                    and letters > 2
                    and (fragments == 1 or head == 0)
                )
                _compare(
                    work.seen[head:tail], slips, spent, clitics, unbroken and usual, last, index, work.marks, match
                )


@tight_kernel
def _compare(
    seen: Bytes,
    slips: bool,
    spent: int,
    clitics: int,
    unbroken: bool,
    last: int,
    index: Index,
    marks: Hashes,
    match: np.void,
) -> None:
    """Offer each form that these signs fit, with at most one slip."""
    forms, size = index.forms, len(seen)
    # The form lacks a stray letter, is as long as the signs, or has a letter that was dropped.
    for length in range(max(size - 1, 3) if slips else size, min(size + slips, LONGEST_FORM) + 1):
        first, end = forms.firsts[length] // 64, forms.firsts[length + 1] // 64
        _mark_fitting(seen, length, slips, forms.fitting, np.uint64(first), np.uint64(end), marks)
        for block in range(first, end):
            fit = marks[_FITS, block]
            while fit:
                form = 64 * block + count_bits((fit - _ONE) & ~fit)
                fit &= fit - _ONE
                entry = forms.entries[form]
                if entry >= 0:
                    cost, dearest = _cheapest(seen, forms.letters[form], length, forms.costs)
                    if cost + spent <= min(5 * NAT * (length - 1) + NAT, _DEAREST):
                        _offer(
                            match,
                            index,
                            entry,
                            last,
                            length,
                            cost + spent,
                            clitics,
                            unbroken and dearest <= _UNMISTAKABLE,
                        )


@tight_kernel
def _mark_fitting(seen: Bytes, length: int, slips: bool, fitting: Hashes, first: Any, end: Any, marks: Hashes) -> None:
    """Mark the forms of one length that fit, 64 to a number. Row `n` marks those whose last `n` letters fit."""
    size, heads, fits = len(seen), marks[_HEADS], marks[_FITS]
    for block in range(first, end):
        marks[0, block], heads[block], fits[block] = _ALL, _ALL, 0
    for count in range(min(length, size)):
        row, shorter, longer = fitting[length - 1 - count, seen[size - 1 - count]], marks[count], marks[count + 1]
        for block in range(first, end):
            longer[block] = shorter[block] & row[block]
    for at in range(size + (length > size) if slips else 1):
        # After the slip at this place, the rest must fit.
        rest = size - at - (slips and length <= size)
        tails = marks[rest]
        for block in range(first, end):
            fits[block] |= heads[block] & tails[block]
        if slips and length == size and rest:
            tails, here, there = marks[rest - 1], fitting[at, seen[at + 1]], fitting[at + 1, seen[at]]
            for block in range(first, end):
                fits[block] |= heads[block] & tails[block] & here[block] & there[block]
        if at < min(length, size):
            row = fitting[at, seen[at]]
            for block in range(first, end):
                heads[block] &= row[block]


@tight_kernel
def _cheapest(seen: Bytes, letters: Bytes, length: int, costs: Bytes) -> tuple[int, int]:
    """The least cost of reading the signs as the letters, and the cost of its dearest step."""
    size, total, dearest = len(seen), 0, 0
    if size == length:
        for at in range(size):
            total += costs[seen[at], letters[at]]
            dearest = max(dearest, wide(costs[seen[at], letters[at]]))
        best = total
        for at in range(size - 1 if dearest > _UNMISTAKABLE else 0):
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
