"""How common each word of a post is, and which common word an uncommon one is nearest to."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel, wide
from ghirbal.text import script
from ghirbal.text.characters import DIGIT, EMOJI, kinds
from ghirbal.text.hashing import MIX, Hashes, Vocabulary, column_of, mix
from ghirbal.text.matching.words import POST_START, Bytes, Words, cut, key_of, key_without, text_keys
from ghirbal.text.packed import CodePoints, pack
from ghirbal.text.restoration.alphabet import SIGNS, signs
from ghirbal.text.restoration.trie import LONGEST_WORD

Ranks = NDArray[np.int32]

# Ranks start at 1, for the commonest word.
UNKNOWN = 0
# Words beyond this rank are doubtful: they may be a disguise.
COMMON = 25_000
# The columns of `Known.ranks`: the word itself, the word of the same shape, the word one slip away, and the word that
# it makes with the next.
OWN, SAME_SHAPE, ONE_SLIP, WITH_NEXT = range(4)


@cache
def shapes() -> CodePoints:
    """Each code point without its dots and decoration. A digit has the shape of the letter that it stands for."""
    digits = {signs[0]: letter for letter, signs in reversed(script.DIGIT_LETTERS.items())}
    dotless = script.DOTLESS | {"ٯ": "ڡ", "گ": "ك"}
    letters = [sign.removeprefix("~") for sign in SIGNS]
    plain = [digits.get(letter, letter) for letter in letters]
    table = np.array([ord(dotless.get(one, one)) if len(one) == 1 else 0 for one in plain], np.uint32)[signs()]
    return np.where(table > 0, table, np.arange(len(table), dtype=np.uint32))


class Known:
    """Normalised words, the commonest first."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.listed = words, cut(pack(words))
        self._own = Vocabulary.of(text_keys(self.listed)).slots
        keys, ranks = _near_keys(self.listed, shapes())
        keys, first = np.unique(keys, return_index=True)
        self._near, self._near_ranks = Vocabulary.of(keys).slots, np.append(UNKNOWN, ranks[first]).astype(np.int32)

    def ranks(self, words: Words) -> tuple[Ranks, NDArray[np.bool_]]:
        """Four ranks for each word, and whether it is doubtful. Numbers and emoji are not; lone letters are."""
        ranks, doubtful = np.zeros((len(words.gaps), 4), np.int32), np.zeros(len(words.gaps), np.bool_)
        _rank(words, self._own, self._near, self._near_ranks, shapes(), kinds(), ranks, doubtful)
        return ranks, doubtful


@inline
def _shape_key(letters: CodePoints, start: int, end: int, shape: CodePoints) -> np.uint64:
    key = mix(MIX, MIX + MIX)
    for at in range(start, end):
        if at == start or letters[at] != letters[at - 1] or letters[at] == ord("ٮ"):
            key = mix(key, np.uint64(shape[letters[at]]))
    return key


@kernel
def _near_keys(words: Words, shape: CodePoints) -> tuple[Hashes, Ranks]:
    """A word and any slip of it share a key: one of them as it is, or less a letter."""
    count, size = min(len(words.posts) - 1, COMMON), 0
    keys, ranks = np.empty(count * (LONGEST_WORD + 2), np.uint64), np.empty(count * (LONGEST_WORD + 2), np.int32)
    for word in range(count):
        start, end, first = words.bounds[words.posts[word]], words.bounds[words.posts[word + 1]], size
        keys[size], keys[size + 1] = _shape_key(words.letters, start, end, shape), key_of(words.sums, start, end)
        size += 2
        for at in range(start, end if 2 < end - start <= LONGEST_WORD else start):
            keys[size] = key_without(words.sums, start, end, at)
            size += 1
        ranks[first:size] = word + 1
    return keys[:size], ranks[:size]


@kernel
def _rank(
    words: Words, own: Hashes, near: Hashes, near_ranks: Ranks, shape: CodePoints, kind: Bytes, ranks: Ranks,
    doubtful: NDArray[np.bool_],
) -> None:  # fmt: skip
    for word in range(len(ranks)):
        start, end = words.bounds[word], words.bounds[word + 1]
        rank = ranks[word, OWN] = column_of(key_of(words.sums, start, end), own)
        has_letter = False
        for at in range(start, end):
            has_letter |= kind[words.letters[at]] != DIGIT and kind[words.letters[at]] != EMOJI
        doubtful[word] = has_letter and (rank == UNKNOWN or rank > COMMON or end - start == 1)
        if words.gaps[word] != POST_START and (doubtful[word] or doubtful[word - 1]):
            ranks[word - 1, WITH_NEXT] = column_of(key_of(words.sums, words.bounds[word - 1], end), own)
        if doubtful[word] and 1 < end - start <= LONGEST_WORD:
            ranks[word, SAME_SHAPE] = near_ranks[column_of(_shape_key(words.letters, start, end, shape), near)]
            best = wide(near_ranks[column_of(key_of(words.sums, start, end), near)])
            for at in range(start, end):
                other = wide(near_ranks[column_of(key_without(words.sums, start, end, at), near)])
                best = other if best == UNKNOWN or UNKNOWN < other < best else best
            ranks[word, ONE_SLIP] = best
