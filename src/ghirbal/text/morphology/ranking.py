"""Finding each word's best split, and writing it out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel
from ghirbal.text.morphology.affixes import LENGTH, MERGES, Chains
from ghirbal.text.morphology.features import FACTS, feature, find_facts
from ghirbal.text.morphology.frequencies import Frequencies
from ghirbal.text.morphology.letters import (
    FOLDED,
    LONGEST_WORD,
    OUTSIDE,
    SKIPPED,
    Integers,
    Letters,
    hash_of,
    joined,
    scrambled,
)
from ghirbal.text.packed import CodePoints, Offsets

_FACT_COUNT = len(FACTS)
_LAM, _BA = hash_of("ل"), hash_of("ب")
# A remembered choice is one number: the word's hash above these bits, and its two chains below.
_CHOICE_BITS, _SUFFIX_BITS = 20, 12


class Ranker(NamedTuple):
    prefixes: Chains
    suffixes: Chains
    frequencies: Frequencies
    templates: Integers
    weights: NDArray[np.float32]


@kernel
def _matches(word: Letters, chains: Chains) -> list[int]:
    """The chains that the word starts with and that leave it a letter."""
    found, node = [chain for chain in range(chains.first[0], chains.first[1])], 0  # noqa: C416
    for letter in word[:-1]:
        node = chains.children[node, letter]
        if not node:
            break
        for chain in range(chains.first[node], chains.first[node + 1]):
            found.append(chain)
    return found


@kernel
def candidates(word: Letters, prefixes: Chains, suffixes: Chains, table: Frequencies) -> Integers:
    """A row for each way to split the word: its facts, then its two chains."""
    hashes = np.zeros(len(word) + 1, np.int64)
    for place, letter in enumerate(word):
        hashes[place + 1] = joined(hashes[place], FOLDED[letter], 1)
    starts, ends = _matches(word, prefixes), _matches(word[::-1].copy(), suffixes)
    rows, count = np.empty((len(starts) * len(ends), _FACT_COUNT + 2), np.int64), 0
    for start in starts:
        prefix = prefixes.facts[start]
        first = word[prefix[LENGTH]]
        for end in ends:
            length = len(word) - prefix[LENGTH] - suffixes.facts[end, LENGTH]
            # The only stems of one letter are the prepositions in له and به.
            long_enough = length > 1 or len(word) == 1 or (length == 1 and (first == _LAM or first == _BA))  # noqa: SIM109
            if long_enough and (first == _LAM or not prefix[MERGES]):
                find_facts(word, hashes, prefix, suffixes.facts[end], table, rows[count])
                rows[count, -2], rows[count, -1] = start, end
                count += 1
    return rows[:count]


@kernel
def _best(word: Letters, ranker: Ranker) -> int:
    templates, weights, best, choice = ranker.templates, ranker.weights, -np.inf, 0
    for facts in candidates(word, ranker.prefixes, ranker.suffixes, ranker.frequencies):
        score = 0.0
        for number in range(len(templates)):
            place, amount = feature(templates, number, facts)
            score += weights[place] * amount
        if score > best:
            best, choice = score, facts[-2] << _SUFFIX_BITS | facts[-1]
    return choice


@kernel
def find_splits(texts: CodePoints, offsets: Offsets, numbers: Letters, ranker: Ranker, memory: Integers) -> Integers:
    """A row for each word that has affixes: its start, its number of letters, and its two chains."""
    splits, count, word = np.empty((len(texts) // 2 + 1, 4), np.int64), 0, np.empty(LONGEST_WORD, np.uint8)
    for text in range(len(offsets) - 1):
        start = size = key = 0
        for at in range(offsets[text], offsets[text + 1] + 1):
            letter = numbers[texts[at]] if at < offsets[text + 1] else OUTSIDE
            if letter == OUTSIDE:
                choice = _recall(word[:size], scrambled(key), ranker, memory) if 1 < size <= LONGEST_WORD else 0
                if choice:
                    splits[count] = start, size, choice >> _SUFFIX_BITS, choice % (1 << _SUFFIX_BITS)
                    count += 1
                size = key = 0
            elif letter != SKIPPED:
                word[min(size, LONGEST_WORD - 1)], start = letter, start if size else at
                size, key = size + 1, joined(key, letter, 1)
    return splits[:count]


@kernel
def _recall(word: Letters, key: int, ranker: Ranker, memory: Integers) -> int:
    slot = (key >> 2) & (len(memory) - 1)
    known = memory[slot]
    if known >> _CHOICE_BITS != key >> _CHOICE_BITS:
        known = memory[slot] = key >> _CHOICE_BITS << _CHOICE_BITS | _best(word, ranker)
    return known & ((1 << _CHOICE_BITS) - 1)  # type: ignore[no-any-return]


@kernel
def insertions(
    texts: CodePoints, numbers: Letters, splits: Integers, lengths: Integers, after: Integers, before: Integers
) -> tuple[Integers, CodePoints]:
    """Each character to add, and the place before which it goes. Marks stay with the letter that they follow."""
    room = len(splits) * 24
    places, added, count = np.empty(room, np.int64), np.empty(room, np.uint32), 0
    for split in range(len(splits)):
        at, size, prefix, suffix = splits[split, 0], splits[split, 1], splits[split, 2], splits[split, 3]
        stem_end = size - lengths[suffix]
        for letter in range(1, size):
            at += 1
            while numbers[texts[at]] == SKIPPED:
                at += 1
            table, row, column = (
                (before, suffix, letter - stem_end) if letter >= stem_end else (after, prefix, letter - 1)
            )
            part = 0
            while column < table.shape[1] and table[row, column, part]:
                places[count], added[count] = at, table[row, column, part]
                count, part = count + 1, part + 1
    return places[:count], added[:count]
