"""The ways in which a whole post's letters may be swapped, and the words that a word so written may stand for."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import tight_kernel, wide
from ghirbal.text import script
from ghirbal.text.restoration.alphabet import ARABIC, FIRST_LATIN, SIGN, Signs
from ghirbal.text.restoration.novelty import inflected_cost, spelling_cost
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.trie import ROOT, Costs, count_bits
from ghirbal.text.restoration.workspace import Integers, Knowledge

# The shares of letters that a writer may swap. With nearly all swapped, ر must mean ز, which helps as much as dots do.
_RATES = (0.12, 0.3, 0.5, 0.7, 0.87, 0.97, 0.998)
_MIXED_RATES = (0.5, 0.95)
# Some of what normalising leaves as ي was ئ, which has no dots to move.
_HAMZA_SHARE = 0.04
# What a word that the lexicon lacks costs, beyond its letters or its clitics. Chosen on training posts.
_NOVEL, _INFLECTED = 1 * NAT, 1 * NAT
_ONE = np.uint64(1)


class Swaps(NamedTuple):
    # Indexed by the manner (which letters, and how often), whether the letter ends its word, the sign and the letter.
    costs: Costs
    # For a sign inside a word and at its end, a mask of the letters that it stands for in any manner.
    letters: NDArray[np.uint64]


def _chances(*tables: Mapping[str, str]) -> NDArray[np.float64]:
    """How often each sign is written for each letter that is swapped."""
    chances = np.zeros((FIRST_LATIN, FIRST_LATIN))
    for letter in ARABIC:
        written = script.fold("".join(table.get(letter, "") for table in tables)) or letter
        for sign in written:
            chances[SIGN[sign], SIGN[letter]] += 1 / len(written)
    return chances


@cache
def swaps() -> Swaps:
    shapes = np.stack([_chances(script.SHAPE_SWAPS_INSIDE), _chances(script.SHAPE_SWAPS_FINAL)])
    sounds = np.stack([_chances(script.SAME_SOUND), _chances(script.SAME_SOUND, script.SAME_SOUND_FINAL)])
    manners = [*product((shapes, sounds), _RATES), *product([(shapes + sounds) / 2], _MIXED_RATES)]
    chances = np.stack([rate * kind + (1 - rate) * np.eye(FIRST_LATIN) for kind, rate in manners])
    chances[..., SIGN["ي"], SIGN["ي"]] += _HAMZA_SHARE * (1 - chances[..., SIGN["ي"], SIGN["ي"]])
    costs = np.minimum(-NAT * np.log(np.maximum(chances, 1e-99)), IMPOSSIBLE).round().astype(np.uint8)
    letters = (chances.any(axis=0) << np.arange(FIRST_LATIN)).sum(axis=-1)
    return Swaps(costs, letters.astype(np.uint64))


@tight_kernel
def swap_cost(costs: Costs, written: Signs, word: Signs) -> int:
    """Of writing a word so, in the manner that has these costs."""
    cost = 0
    for at in range(len(written)):
        cost += costs[wide(at + 1 == len(written)), written[at], word[at]]
    return cost


@tight_kernel
def new_word_cost(known: Knowledge, word: Signs) -> int:
    novelty, start, end = known.novelty, wide(0), len(word)
    novel = spelling_cost(novelty.trigrams, word, start, end)
    inflected = inflected_cost(known.nodes, novelty.prefixes, novelty.suffixes, word, start, end)
    return min(novel + _NOVEL, inflected + _INFLECTED)


@tight_kernel
def find_words(known: Knowledge, swaps: Swaps, written: Signs, stack: Integers, words: Signs, costs: Integers) -> int:
    """Fill `words` and `costs` with the listed words that may be written so. Returns how many; a row stays free."""
    nodes, path = known.nodes, words[-1]
    count, size = 0, 1
    stack[0, 0], stack[0, 1] = ROOT, 0
    while size and count < len(words) - 1:
        size -= 1
        here, at = nodes[stack[size, 0]], stack[size, 1]
        path[max(at - 1, 0)] = here["letter"]
        if at < len(written):
            letters = here["children"] & swaps.letters[wide(at + 1 == len(written)), written[at]]
            while letters:
                below = (letters - _ONE) & ~letters
                letters &= letters - _ONE
                stack[size, 0], stack[size, 1] = here["first"] + count_bits(here["children"] & below), at + 1
                size += 1
        elif here["cost"] < IMPOSSIBLE:
            for place in range(at):
                words[count, place] = path[place]
            costs[count] = here["cost"]
            count += 1
    return count


@tight_kernel
def make_up_word(known: Knowledge, costs: Costs, written: Signs, word: Signs) -> int:
    """Fill `word` with a likely new word that may be written so, mending a letter at a time. Returns its own cost."""
    for at in range(len(word)):
        word[at] = written[at]
    best = new_word_cost(known, word) + swap_cost(costs, written, word)
    for _ in range(3):
        before = best
        for at in range(len(word)):
            kept = word[at]
            for letter in range(FIRST_LATIN):
                if letter != kept and costs[wide(at + 1 == len(word)), written[at], letter] < IMPOSSIBLE:
                    word[at] = letter
                    cost = new_word_cost(known, word) + swap_cost(costs, written, word)
                    if cost < best:
                        best, kept = cost, word[at]
            word[at] = kept
        if best == before:
            break
    return best - swap_cost(costs, written, word)
