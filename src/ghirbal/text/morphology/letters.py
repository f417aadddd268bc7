"""Arabic letters as small numbers, and the hash that lets a word's pieces be joined without copying them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline
from ghirbal.text import script
from ghirbal.text.canonical import LENGTH_BITS, plain_forms
from ghirbal.text.characters import ARABIC, MARK, kinds

Letters = NDArray[np.uint8]
Integers = NDArray[np.int64]

# Saved weights depend on this order. Letters of other languages share the number of the last one.
_ALPHABET = " ابتثجحخدذرزسشصضطظعغفقكلمنهويءأإآةىئؤ?"
OUTSIDE, SKIPPED, LETTER_COUNT = 0, 255, len(_ALPHABET)
FOLDED = np.array([_ALPHABET.index(script.FOLDS.get(letter, letter)) for letter in _ALPHABET], np.uint8)
LONGEST_WORD = 24

_BASE = 0x100000001B3
POWERS = np.array([pow(_BASE, power, 2**64) for power in range(2 * LONGEST_WORD)], np.uint64).view(np.int64)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@cache
def letter_numbers() -> Letters:
    """For each code point: its letter, SKIPPED for a mark, or OUTSIDE."""
    kind, (places, forms) = kinds(), plain_forms()
    numbers = np.where(kind == ARABIC, LETTER_COUNT - 1, OUTSIDE).astype(np.uint8)
    numbers[kind == MARK] = SKIPPED
    codes = list(map(ord, _ALPHABET[1:-1]))
    numbers[codes] = np.arange(1, LETTER_COUNT - 1)
    styled = np.setdiff1d(np.flatnonzero((kind == ARABIC) & (places % (1 << LENGTH_BITS) == 1)), codes)
    numbers[styled] = numbers[forms[places[styled] >> LENGTH_BITS]]
    return numbers


def numbers_of(word: str) -> Letters:
    return letter_numbers()[list(map(ord, word))]


def hash_of(word: str) -> int:
    """The hash of a word's folded letters."""
    letters = FOLDED[[_ALPHABET.index(letter) for letter in word]]
    return int(letters @ POWERS[: len(letters)][::-1])


@inline
def joined(first: int, second: int, second_length: int) -> int:
    return first * POWERS[second_length] + second  # type: ignore[no-any-return]


@inline
def scrambled(value: int) -> int:
    """63 well-mixed bits."""
    mixed = np.uint64(value) * _SCRAMBLE
    mixed = (mixed ^ (mixed >> np.uint64(32))) * _SCRAMBLE
    return np.int64(mixed >> np.uint64(1))  # type: ignore[return-value]
