"""The kernels that find, for each word, the best entry that starts there as it is written and in disguise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel, wide
from ghirbal.text.characters import EMOJI
from ghirbal.text.hashing import Hashes, column_of
from ghirbal.text.matching.automaton import DROPPED, FITS, STRAY, UNMISTAKABLE, WRONG, advance, begin, cheapest
from ghirbal.text.matching.forms import LONGEST_FORM, Forms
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

# A letter that is no repeat: its place, and what holds for a stem that ends with it. That stem's stretch has
# `fragments` words up to `last`, and the rest of that word costs `suffix`.
LETTER = np.dtype(
    [
        ("place", "i4"),
        ("last", "i4"),
        ("suffix", "u1"),
        ("fragments", "u1"),
        ("searched", "?"),
        ("may_slip", "?"),
        ("unbroken", "?"),
        ("repeated", "?"),
    ],
    align=True,
)

LONGEST_CLITIC = 4
# Clitics that cost this much, such as a verb's first letter, are too often part of another word.
_UNUSUAL = 5 * NAT
# Other letters than clitics around a stem: an edited clitic, or a word glued on.
_GLUED, _GAP, _REPEAT = 7 * NAT, NAT, NAT
# A slip and two changed letters.
_DEAREST = 21 * NAT
_MOST_WORDS, _MOST_FRAGMENTS, _MOST_COMMON = 5, 3, 2
# A reading that needs no guess is preferred by this much.
_CERTAINTY = 8 * NAT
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
    # The letters of a stretch of words, their signs, and the cost of each length of prefix and suffix.
    letters: NDArray[np.void]
    seen: Bytes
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
        start, doubts, fragments, lone, whole, size, searched = bounds[first], 0, 0, 0, 0, 0, 0
        for prefix in range(LONGEST_CLITIC + 1):
            inside = prefix < bounds[first + 1] - start
            work.before[prefix] = (
                _affix_cost(index.prefixes, index.prefix_costs, words.sums, start, start + prefix)
                if inside
                else IMPOSSIBLE
            )
        for last in range(first, count):
            end, length = bounds[last + 1], bounds[last + 1] - bounds[last]
            if (last > first and words.gaps[last] == POST_START) or end - start > LONGEST_STRETCH:
                break
            is_emoji = index.kinds[words.letters[bounds[last]]] == EMOJI
            if is_emoji and last > first:
                continue
            fragments, doubts, lone = fragments + 1, doubts + doubtful[last], lone + (length == 1)
            whole += length > 3 and not doubtful[last]
            if fragments - lone > _MOST_WORDS or fragments > LONGEST_FORM:
                break
            for suffix in range(LONGEST_CLITIC + 1):
                inside = suffix < length
                work.after[suffix] = (
                    _affix_cost(index.suffixes, index.suffix_costs, words.sums, end - suffix, end)
                    if inside
                    else IMPOSSIBLE
                )
            _find_written(words, first, last, fragments, index, work, found[first, WRITTEN])
            if is_emoji:
                break
            if whole <= 1 and fragments - doubts <= _MOST_COMMON and fragments - lone <= _MOST_FRAGMENTS:
                # Words that could each stand alone have an innocent reading, unless symbols alone part them.
                unbroken = (
                    fragments == 1
                    or lone == fragments > 2
                    or doubts == fragments > lone
                    or not words.gaps[last] & BLANK
                )
                size = _add_letters(words, last, fragments, doubts > 0, whole == 0, unbroken, index.signs, work, size)
                searched = size if doubts else 0
        if searched > 1:
            _find_disguised(start, first, searched, index, work, found[first, DISGUISED])


@inline
def _takes(letters: int, prefix: int, suffix: int) -> bool:
    """The shorter the stem, the fewer clitics it takes."""
    return max(prefix, suffix) < (IMPOSSIBLE if letters > 3 else _UNUSUAL if letters == 3 else _UNUSUAL - NAT)


@inline
def _offer(
    match: np.void, index: Index, entry: int, last: int, letters: int, cost: int, clitics: int, certain: bool
) -> None:
    merit = index.worth[entry] + 3 * NAT * letters // 2 - cost - clitics // 2 + _CERTAINTY * (certain and letters > 2)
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


@inline
def _add_letters(
    words: Words,
    last: int,
    fragments: int,
    searched: bool,
    may_slip: bool,
    unbroken: bool,
    signs: Bytes,
    work: Workspace,
    size: int,
) -> int:
    start, end = words.bounds[last], words.bounds[last + 1]
    for at in range(start, end):
        written = words.letters[at]
        # Two stars or dotless teeth are two letters.
        if at == start or written != words.letters[at - 1] or written == ord("*") or written == ord("ٮ"):
            work.seen[size], work.letters[size]["place"] = signs[written], at
            size += 1
        letter = work.letters[size - 1]
        letter["suffix"] = work.after[end - at - 1] if end - at - 1 <= LONGEST_CLITIC else IMPOSSIBLE
        letter["repeated"] = at > letter["place"]
        letter["last"], letter["fragments"], letter["searched"] = last, fragments, searched
        letter["may_slip"], letter["unbroken"] = may_slip, unbroken
    return size


@tight_kernel
def _find_disguised(start: int, first: int, size: int, index: Index, work: Workspace, match: np.void) -> None:
    """A stem may start at any letter of the first word, and end at any later letter."""
    firsts = index.forms.firsts
    for head in range(size - 1):
        opening = work.letters[head]
        prefix = opening["place"] - start
        before = work.before[prefix] if prefix <= LONGEST_CLITIC else IMPOSSIBLE
        if opening["last"] > first or (before == IMPOSSIBLE and not opening["searched"]):
            continue
        longest, slipping = min(size - head, LONGEST_FORM - 1), before < _UNUSUAL and opening["may_slip"]
        end = firsts[longest + 2] // 64
        begin(work.marks, end)
        for letters in range(1, longest + 1):
            letter, lowest = work.letters[head + letters - 1], np.uint64(firsts[max(letters - 1, 2)] // 64)
            if before == IMPOSSIBLE and letter["last"] > first:
                break
            if not advance(
                work.marks,
                index.forms.fitting,
                letters - 1,
                work.seen[head + letters - 1],
                slipping,
                lowest,
                np.uint64(end),
            ):
                break
            after, alone = wide(letter["suffix"]), letter["fragments"] == 1
            usual = _takes(letters, before, after)
            if (
                letters > 1
                and letter["searched"]
                and (usual or (alone and letters > 2 and min(before, after) < _UNUSUAL))
            ):
                stretched = letter["repeated"] or letter["place"] - opening["place"] >= letters
                spent, clitics = _GAP * (not alone) + _REPEAT * stretched, min(before, _GLUED) + min(after, _GLUED)
                # A slip that doubles a letter looks like a repeat and a dropped letter.
                slips = slipping and usual and letter["may_slip"] and after < _UNUSUAL and letters + stretched > 2
                _offer_marked(
                    work.seen[head : head + letters],
                    slips,
                    spent,
                    clitics,
                    letter["unbroken"] and usual,
                    letter["last"],
                    index,
                    work.marks,
                    match,
                )


@tight_kernel
def _offer_marked(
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
    forms, size = index.forms, len(seen)
    for length in range(size - (slips and size > 3), size + slips + 1):
        row = FITS if not slips else WRONG if length == size else DROPPED if length > size else STRAY
        for block in range(forms.firsts[length] // 64, forms.firsts[length + 1] // 64):
            # A form whose last letter was dropped has shown no slip yet.
            fit = marks[row, block] | marks[FITS if row == DROPPED else row, block]
            while fit:
                form = 64 * block + count_bits((fit - _ONE) & ~fit)
                fit &= fit - _ONE
                entry = forms.entries[form]
                if entry >= 0:
                    cost, dearest = cheapest(seen, forms.letters[form], length, forms.costs)
                    certain, most = unbroken and dearest <= UNMISTAKABLE, min(5 * NAT * (length - 1) + NAT, _DEAREST)
                    if cost + spent <= most and (certain or index.worth[entry] >= 0):
                        _offer(match, index, entry, last, length, cost + spent, clitics, certain)
