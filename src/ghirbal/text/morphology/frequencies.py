"""How common a word is, as a hash table of the shipped counts that kernels can read."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel, tight_kernel
from ghirbal.text.morphology.letters import FOLDED, Letters, joined, letter_numbers, scrambled
from ghirbal.text.packed import CodePoints, encode
from ghirbal.text.restoration.counts import shipped_words

# A row is a bucket. A slot holds 24 bits of a word's hash, then its level: twice the binary logarithm of its count.
Frequencies = NDArray[np.uint32]

_FILE = "frequencies.npy"
_SLOTS = 8
_NEWLINE = ord("\n")


@cache
def shipped_frequencies() -> Frequencies:
    spellings, counts = shipped_words()
    table = np.zeros((1 << (len(counts) // 6).bit_length(), _SLOTS), np.uint32)
    _fill(table, encode(spellings + "\n"), letter_numbers(), np.rint(2 * np.log2(counts)).astype(np.uint8))
    return table


def save_frequencies(table: Frequencies, folder: Path) -> None:
    np.save(folder / _FILE, table)


def load_frequencies(folder: Path) -> Frequencies:
    table: Frequencies = np.load(folder / _FILE)
    return table


@tight_kernel
def level(table: Frequencies, word: int) -> int:
    """The level of the word with this hash; 0 if it is unknown. With no branch, many look-ups run at once."""
    mixed, found = scrambled(word), 0
    bucket, bits = np.uint64((mixed >> 15) & (len(table) - 1)), mixed >> 39
    for slot in range(_SLOTS):
        entry = np.int64(table[bucket, slot])
        found |= (entry >> 8 == bits) * entry
    return found & 255


@kernel
def _fill(table: Frequencies, lines: CodePoints, numbers: Letters, levels: Letters) -> None:
    """The commonest words come first, so those that find their bucket full are a few of the rarest."""
    used, word, row = np.zeros(len(table), np.int64), 0, 0
    for character in lines:
        if character != _NEWLINE:
            word = joined(word, FOLDED[numbers[character]], 1)
            continue
        bucket = (scrambled(word) >> 15) & (len(table) - 1)
        # Latin words have no letters here, so their hash stays 0.
        if word and used[bucket] < _SLOTS and not level(table, word):
            table[bucket, used[bucket]] = scrambled(word) >> 39 << 8 | levels[row]
            used[bucket] += 1
        word, row = 0, row + 1
