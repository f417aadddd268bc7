"""Finding each word's best split, and writing it out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel
from ghirbal.text.morphology.affixes import LENGTH, MERGES, Chains
from ghirbal.text.morphology.features import FACTS, find_facts, find_features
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
_MOST_ADDED = 24


class Ranker(NamedTuple):
    prefixes: Chains
    suffixes: Chains
    frequencies: Frequencies
    templates: NDArray[np.uint8]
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
    rows, weights = candidates(word, ranker.prefixes, ranker.suffixes, ranker.frequencies), ranker.weights
    places, amounts = find_features(rows, ranker.templates)
    best, chosen = -np.inf, 0
    for row in range(len(rows)):
        score = np.float32(0)
        for number in range(places.shape[1]):
            score += weights[places[row, number]] * amounts[row, number]
        if score > best:
            best, chosen = float(score), row
    return rows[chosen, -2] << _SUFFIX_BITS | rows[chosen, -1]  # type: ignore[no-any-return]


@kernel
def find_splits(texts: CodePoints, offsets: Offsets, numbers: Letters, ranker: Ranker, memory: Integers) -> Integers:
    """A row for each word that has affixes: its start, its number of letters, and its two chains."""
    splits, count, word = np.empty((len(texts) // 2 + 1, 4), np.int64), 0, np.empty(LONGEST_WORD, np.uint8)
    for text in range(len(offsets) - 1):
        start = size = key = 0
        for at in range(offsets[text], offsets[text + 1] + 1):
            letter = numbers[texts[at]] if at < offsets[text + 1] else OUTSIDE
            if letter == OUTSIDE:
                key = scrambled(key)
                slot, word_bits = (key >> 2) & (len(memory) - 1), key >> _CHOICE_BITS << _CHOICE_BITS
                choice = memory[slot] ^ word_bits if 1 < size <= LONGEST_WORD else 0
                if choice >> _CHOICE_BITS:
                    choice = _best(word[:size], ranker)
                    memory[slot] = word_bits | choice
                if choice:
                    splits[count] = start, size, choice >> _SUFFIX_BITS, choice % (1 << _SUFFIX_BITS)
                    count += 1
                size = key = 0
            elif letter != SKIPPED:
                word[min(size, LONGEST_WORD - 1)], start = letter, start if size else at
                size, key = size + 1, joined(key, letter, 1)
    return splits[:count]


@kernel
def write_splits(
    texts: CodePoints, numbers: Letters, splits: Integers, suffixes: Integers, after: Integers, before: Integers
) -> tuple[CodePoints, Integers]:
    """The segmented characters, and where each came from. Marks stay with the letter that they follow."""
    room = len(texts) + len(splits) * _MOST_ADDED
    written, sources, size, split, letter = np.empty(room, np.uint32), np.empty(room, np.int64), 0, 0, 0
    for at in range(len(texts)):
        if split < len(splits) and at >= splits[split, 0] and numbers[texts[at]] != SKIPPED:
            prefix, suffix = splits[split, 2], splits[split, 3]
            into_suffix = letter - splits[split, 1] + suffixes[suffix, LENGTH]
            for part in range(after.shape[2] if letter else 0):
                if into_suffix >= 0:
                    added = before[suffix, into_suffix, part]
                else:
                    added = after[prefix, min(letter, after.shape[1]) - 1, part]
                if not added:
                    break
                written[size], sources[size], size = added, at, size + 1
            split, letter = (split + 1, 0) if letter + 1 == splits[split, 1] else (split, letter + 1)
        written[size], sources[size], size = texts[at], at, size + 1
    return written[:size], sources[:size]
