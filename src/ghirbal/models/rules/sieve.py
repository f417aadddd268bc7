"""Picking the few words of a chunk that may belong to an entry, so that the slow matcher sees only those."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from ghirbal.jit import inline, kernel, tight_kernel, wide
from ghirbal.models.rules.inflection import LATIN_PREFIXES, LATIN_SUFFIXES, PREFIXES, SUFFIXES, stems
from ghirbal.models.rules.ordinary import outline, squeezed, uses, valid_table
from ghirbal.text import script
from ghirbal.text.characters import ARABIC, DIGIT, EMOJI, LATIN, kinds
from ghirbal.text.hashing import ABSENT, MIX, Hashes, Vocabulary, column_of
from ghirbal.text.matching.forms import LONGEST_FORM
from ghirbal.text.matching.search import LONGEST_CLITIC
from ghirbal.text.matching.words import LONGEST_STRETCH, POST_START, SYMBOLS, Bytes, Words, cut, key_of, key_without
from ghirbal.text.matching.words import text_keys as keys_of
from ghirbal.text.packed import pack
from ghirbal.text.steps import Mask

# A valid word or an emoji; a number; a lone letter; an unknown word in ordinary letters; a word with other signs.
KNOWN, NUMBER, LONE, UNKNOWN, ODD = range(5)
# Any one slip is forgiven in an entry of this many letters.
SLIP_LETTERS = 5
_FIRST_ARABIC, _LAST_ARABIC = map(ord, "ءي")
_LAST_LETTER = 0x900


def _table(texts: Iterable[str]) -> Hashes:
    return Vocabulary.of(keys_of(cut(pack(list(texts))))).slots


class Clitics(NamedTuple):
    prefixes: Hashes
    suffixes: Hashes


@cache
def _clitics() -> Clitics:
    prefixes = [*PREFIXES, *map(squeezed, PREFIXES), *LATIN_PREFIXES]
    return Clitics(_table(prefixes), _table([*SUFFIXES, *LATIN_SUFFIXES]))


def _with_other_dots(word: str) -> Iterator[str]:
    """With no dots, and with each letter's changed. On a short word, other dots make another word."""
    if 3 < len(word) <= LONGEST_FORM:
        yield outline(word)
        for at, letter in enumerate(word):
            yield from (word[:at] + other + word[at + 1 :] for other in script.SHAPE_SWAPS_INSIDE.get(letter, ""))


class Sieve(NamedTuple):
    # The rarest word of each entry, and how many other words the entry has.
    anchors: Hashes
    reaches: Bytes
    # With no letter doubled: each entry, also with other dots; and each long entry, also less any one letter.
    near: Hashes
    shortened: Hashes

    @classmethod
    def of(cls, forms: Sequence[str], disguises: bool) -> Self:
        reaches: dict[str, int] = {}
        spellings = [stem.split() for form in forms for stem in stems(form)]
        for words in spellings:
            # Words may be run together.
            for anchor in (min(words, key=uses), "".join(words), "".join(words[:2]), "".join(words[-2:])):
                reaches[anchor] = max(len(words) - 1, reaches.get(anchor, 0))
        parts = {part for words in spellings if disguises for part in ("".join(words), min(words, key=uses))}
        near = set(
            squeezed("\n".join([*parts, *(other for part in parts for other in _with_other_dots(part))])).split()
        )
        long = (squeezed(part) for part in parts if SLIP_LETTERS <= len(part) <= LONGEST_FORM)
        shortened = {one[:at] + one[at + 1 :] for one in long for at in range(len(one) + 1)}
        return cls(_table(reaches), np.array([0, *reaches.values()], np.uint8), _table(near), _table(shortened))

    def sift(self, words: Words, sorts: Bytes, disguises: bool) -> tuple[Mask, Mask]:
        """The words to search, and those of them that may be disguises."""
        kept, doubtful = np.zeros((2, len(sorts)), np.bool_)
        if disguises:
            sums = np.zeros(LONGEST_STRETCH + 1, np.uint64)
            _find_doubtful(words, sorts, self, _clitics(), sums, doubtful)
        _find_anchors(words, doubtful, self, _clitics(), kept)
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


@inline
def _are_letters(words: Words, word: int) -> bool:
    """Whether this word and the one before it are in Latin or Arabic letters, and so are not emoji."""
    return bool(max(words.letters[words.bounds[word]], words.letters[words.bounds[word - 1]]) < _LAST_LETTER)


@kernel
def _find_doubtful(words: Words, sorts: Bytes, sieve: Sieve, clitics: Clitics, sums: Hashes, doubtful: Mask) -> None:
    for word in range(len(sorts)):
        sort = sorts[word]
        if sort == ODD or (sort == UNKNOWN and _is_near(words, word, word, sieve, clitics, sums)):
            doubtful[word] = True
        if words.gaps[word] == POST_START or NUMBER in (sort, sorts[word - 1]):
            continue
        before, is_tight = sorts[word - 1], words.gaps[word] == SYMBOLS
        if sort == before == KNOWN and not is_tight:
            continue
        is_spelt = sort == before == LONE or (is_tight and LONE in (sort, before) and _are_letters(words, word))
        has_piece = min(words.bounds[word + 1] - words.bounds[word], words.bounds[word] - words.bounds[word - 1]) < 3
        if is_spelt or _is_near(words, word - 1, word, sieve, clitics, sums):
            doubtful[word - 1 : word + 1] = True
        elif has_piece and words.gaps[word - 1] != POST_START:
            doubtful[word - 2 : word + 1] |= _is_near(words, word - 2, word, sieve, clitics, sums)


@tight_kernel
def _is_near(words: Words, first: int, last: int, sieve: Sieve, clitics: Clitics, sums: Hashes) -> bool:
    """Whether the words together spell an entry or nearly so. Only words with no space between them may hold a slip."""
    size = previous = 0
    for letter in words.letters[words.bounds[first] : words.bounds[last + 1]]:
        if letter != previous and size < LONGEST_STRETCH:
            previous = wide(letter)
            sums[size + 1] = sums[size] * MIX + np.uint64(previous)
            size += 1
    heads, tails = _cuts(clitics.prefixes, sums, 0, size, False), _cuts(clitics.suffixes, sums, 0, size, True)
    for start in range(min(LONGEST_CLITIC + 1, size)):
        if not heads >> start & 1:
            continue
        for end in range(max(size - LONGEST_CLITIC, start + 1), size + 1):
            if tails >> (size - end) & 1 and column_of(key_of(sums, start, end), sieve.near) != ABSENT:
                return True
        if (first == last or words.gaps[last] == SYMBOLS) and size - start >= SLIP_LETTERS - 1:
            if column_of(key_of(sums, start, size), sieve.shortened) != ABSENT:
                return True
            for at in range(start, size if size - start >= SLIP_LETTERS else start):
                if column_of(key_without(sums, start, size, at), sieve.shortened) != ABSENT:
                    return True
    return False
