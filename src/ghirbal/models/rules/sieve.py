"""Picking the few words of a chunk that may belong to an entry, so that the slow matcher sees only those."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from ghirbal.jit import inline, kernel, tight_kernel, wide
from ghirbal.models.rules.inflection import LATIN_PREFIXES, LATIN_SUFFIXES, PREFIXES, SUFFIXES, stems
from ghirbal.models.rules.ordinary import squeezed_outline, uses, valid_table
from ghirbal.text.characters import ARABIC, DIGIT, EMOJI, LATIN, kinds
from ghirbal.text.hashing import ABSENT, MIX, Hashes, Vocabulary, column_of
from ghirbal.text.matching.forms import LONGEST_FORM
from ghirbal.text.matching.known import shapes
from ghirbal.text.matching.search import LONGEST_CLITIC
from ghirbal.text.matching.words import LONGEST_STRETCH, POST_START, SYMBOLS, Bytes, Words, cut, key_of, key_without
from ghirbal.text.matching.words import text_keys as keys_of
from ghirbal.text.packed import CodePoints, pack
from ghirbal.text.steps import Mask

# A valid word or an emoji; a number; a lone letter; an unknown word in ordinary letters; a word with other signs.
KNOWN, NUMBER, LONE, UNKNOWN, ODD = range(5)
# Any one slip is forgiven in an entry of this many letters.
SLIP_LETTERS = 5
_FIRST_ARABIC, _LAST_ARABIC = map(ord, "ءي")


def _table(texts: Iterable[str]) -> Hashes:
    return Vocabulary.of(keys_of(cut(pack(list(texts))))).slots


class Clitics(NamedTuple):
    prefixes: Hashes
    suffixes: Hashes


@cache
def _clitics(outlined: bool) -> Clitics:
    sides = ([*PREFIXES, *LATIN_PREFIXES], [*SUFFIXES, *LATIN_SUFFIXES])
    return Clitics(*(_table(squeezed_outline(part) if outlined else part for part in side) for side in sides))


class Sieve(NamedTuple):
    # The rarest word of each entry, and how many other words the entry has.
    anchors: Hashes
    reaches: Bytes
    # Each entry's outline, and for a long entry that outline less any one letter.
    outlines: Hashes
    shortened: Hashes

    @classmethod
    def of(cls, forms: Sequence[str], disguises: bool) -> Self:
        reaches: dict[str, int] = {}
        spellings = [stem.split() for form in forms for stem in stems(form)]
        for words in spellings:
            # Words may be run together.
            for anchor in (min(words, key=uses), "".join(words), "".join(words[:2]), "".join(words[-2:])):
                reaches[anchor] = max(len(words) - 1, reaches.get(anchor, 0))
        parts = [part for words in spellings if disguises for part in {"".join(words), min(words, key=uses)}]
        outlines = set(squeezed_outline("\n".join(parts)).split())
        long = (one for one in outlines if SLIP_LETTERS <= len(one) <= LONGEST_FORM)
        shortened = {one[:at] + one[at + 1 :] for one in long for at in range(len(one))}
        return cls(_table(reaches), np.array([0, *reaches.values()], np.uint8), _table(outlines), _table(shortened))

    def sift(self, words: Words, sorts: Bytes, disguises: bool) -> tuple[Mask, Mask]:
        """The words to search, and those of them that may be disguises."""
        kept, doubtful = np.zeros((2, len(sorts)), np.bool_)
        if disguises:
            sums = np.zeros(LONGEST_STRETCH + 1, np.uint64)
            _find_doubtful(words, sorts, self, _clitics(True), shapes(), sums, doubtful)
        _find_anchors(words, doubtful, self, _clitics(False), kept)
        return kept, doubtful


def sort_words(words: Words) -> tuple[Bytes, Mask]:
    """The sort of each word, and whether it is in Latin letters."""
    sorts, latin = np.zeros(len(words.gaps), np.uint8), np.zeros(len(words.gaps), np.bool_)
    _sort_words(words, valid_table(), kinds(), sorts, latin)
    return sorts, latin


@tight_kernel
def _sort_words(words: Words, valid: Hashes, kind: Bytes, sorts: Bytes, latin: Mask) -> None:
    for word in range(len(sorts)):
        start, end = words.bounds[word], words.bounds[word + 1]
        first = kind[words.letters[start]]
        if first == EMOJI or column_of(key_of(words.sums, start, end), valid) != ABSENT:
            latin[word] = first == LATIN
            continue
        digits = arabic = english = other = 0
        for letter in words.letters[start:end]:
            digits += kind[letter] == DIGIT
            arabic += _FIRST_ARABIC <= letter <= _LAST_ARABIC
            english += kind[letter] == LATIN and letter < 0x100
            other += kind[letter] == ARABIC
        size = end - start
        latin[word] = english > 0 and other == 0
        if size == 1:
            sorts[word] = LONE
        elif 2 * digits > size:
            sorts[word] = NUMBER
        else:
            sorts[word] = UNKNOWN if size in (arabic, english) else ODD


@inline
def _cuts(table: Hashes, sums: Hashes, start: int, end: int, at_end: bool) -> int:
    """A bit for each length of clitic that the stretch has on that side, with two letters left."""
    lengths = 1
    for size in range(1, min(LONGEST_CLITIC, end - start - 2) + 1):
        key = key_of(sums, end - size, end) if at_end else key_of(sums, start, start + size)
        lengths |= wide(column_of(key, table) != ABSENT) << size
    return lengths


@tight_kernel
def _find_anchors(words: Words, doubtful: Mask, sieve: Sieve, clitics: Clitics, kept: Mask) -> None:
    for word in range(len(kept)):
        start, end, reach = words.bounds[word], words.bounds[word + 1], 2 if doubtful[word] else -1
        heads = _cuts(clitics.prefixes, words.sums, start, end, False)
        tails = _cuts(clitics.suffixes, words.sums, start, end, True)
        for head in range(LONGEST_CLITIC + 1):
            for tail in range(min(LONGEST_CLITIC + 1, end - start - head) if heads >> head & 1 else 0):
                if tails >> tail & 1:
                    column = column_of(key_of(words.sums, start + head, end - tail), sieve.anchors)
                    reach = max(reach, wide(sieve.reaches[column])) if column != ABSENT else reach
        if reach >= 0:
            kept[max(word - reach, 0) : word + reach + 1] = True


@kernel
def _find_doubtful(
    words: Words, sorts: Bytes, sieve: Sieve, clitics: Clitics, shape: CodePoints, sums: Hashes, doubtful: Mask
) -> None:
    for word in range(len(sorts)):
        sort = sorts[word]
        if sort == ODD or (sort == UNKNOWN and _has_outline(words, word, word, sieve, clitics, shape, sums)):
            doubtful[word] = True
        if words.gaps[word] == POST_START or NUMBER in (sort, sorts[word - 1]):
            continue
        before, is_tight = sorts[word - 1], words.gaps[word] == SYMBOLS
        if sort == before == KNOWN and not is_tight:
            continue
        is_spelt = sort == before == LONE or (is_tight and LONE in (sort, before))
        has_piece = min(words.bounds[word + 1] - words.bounds[word], words.bounds[word] - words.bounds[word - 1]) < 3
        if is_spelt or _has_outline(words, word - 1, word, sieve, clitics, shape, sums):
            doubtful[word - 1 : word + 1] = True
        elif has_piece and words.gaps[word - 1] != POST_START:
            doubtful[word - 2 : word + 1] |= _has_outline(words, word - 2, word, sieve, clitics, shape, sums)


@tight_kernel
def _has_outline(
    words: Words, first: int, last: int, sieve: Sieve, clitics: Clitics, shape: CodePoints, sums: Hashes
) -> bool:
    """Whether the words together have an entry's outline, or with no space have it but for a slip."""
    size = previous = written = 0
    is_stretched = False
    for letter in words.letters[words.bounds[first] : words.bounds[last + 1]]:
        is_stretched, written = is_stretched or letter == written, wide(letter)
        if shape[letter] != previous and size < LONGEST_STRETCH:
            previous = wide(shape[letter])
            sums[size + 1] = sums[size] * MIX + np.uint64(previous)
            size += 1
    heads, tails = _cuts(clitics.prefixes, sums, 0, size, False), _cuts(clitics.suffixes, sums, 0, size, True)
    for start in range(LONGEST_CLITIC + 1):
        for tail in range(min(LONGEST_CLITIC + 1, size - start) if heads >> start & 1 else 0):
            end = size - tail
            if not tails >> tail & 1:
                continue
            key = key_of(sums, start, end)
            # Other dots on a short word make another word, so only a stretched or broken one is looked at.
            is_telling = end - start > 3 or (is_stretched if first == last else start + tail == 0 or end - start > 2)
            if is_telling and column_of(key, sieve.outlines) != ABSENT:
                return True
            if (first == last or words.gaps[last] == SYMBOLS) and tail == 0 and end - start >= SLIP_LETTERS - 1:
                if column_of(key, sieve.shortened) != ABSENT:
                    return True
                for at in range(start, end if end - start >= SLIP_LETTERS else start):
                    key = key_without(sums, start, end, at)
                    if column_of(key, sieve.shortened) != ABSENT or column_of(key, sieve.outlines) != ABSENT:
                        return True
    return False
