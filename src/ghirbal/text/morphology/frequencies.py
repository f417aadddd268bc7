"""How common a word is, as a hash table of the shipped counts that kernels can read."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel
from ghirbal.text.morphology.letters import FOLDED, Letters, joined, letter_numbers, scrambled
from ghirbal.text.packed import CodePoints, encode
from ghirbal.text.restoration.counts import shipped_words

# A slot holds 24 bits of a word's hash, then its level: twice the binary logarithm of its count. Empty is 0.
Frequencies = NDArray[np.uint32]

_FILE = "frequencies.npy"
_NEWLINE = ord("\n")


@cache
def shipped_frequencies() -> Frequencies:
    spellings, counts = shipped_words()
    table = np.zeros(1 << (3 * len(counts) // 2).bit_length(), np.uint32)
    _fill(table, encode(spellings + "\n"), letter_numbers(), np.rint(2 * np.log2(counts)).astype(np.uint8))
    return table


def save_frequencies(table: Frequencies, folder: Path) -> None:
    np.save(folder / _FILE, table)


def load_frequencies(folder: Path) -> Frequencies:
    table: Frequencies = np.load(folder / _FILE)
    return table


@inline
def _slot(table: Frequencies, word: int) -> tuple[int, int]:
    """Where a word is or would go, and its bits."""
    mixed = scrambled(word)
    bits, slot = mixed >> 39, (mixed >> 15) & (len(table) - 1)
    while table[slot] and table[slot] >> 8 != bits:
        slot = (slot + 1) & (len(table) - 1)
    return slot, bits


@kernel
def level(table: Frequencies, word: int) -> int:
    """The level of the word with this hash; 0 if it is unknown."""
    return np.int64(table[_slot(table, word)[0]] & 255)  # type: ignore[return-value]


@kernel
def _fill(table: Frequencies, lines: CodePoints, numbers: Letters, levels: Letters) -> None:
    word = row = 0
    for character in lines:
        if character != _NEWLINE:
            word = joined(word, FOLDED[numbers[character]], 1)
            continue
        # Latin words have no letters here, so their hash stays 0.
        if word:
            slot, bits = _slot(table, word)
            table[slot] = bits << 8 | max(levels[row], table[slot] & 255)
        word, row = 0, row + 1
