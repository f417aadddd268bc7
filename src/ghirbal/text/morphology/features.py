"""The facts about one way to split a word. A feature is a combination of up to three of them."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel, tight_kernel
from ghirbal.text.morphology.affixes import INNER, LENGTH, OUTER, WHOLE
from ghirbal.text.morphology.frequencies import Frequencies, level
from ghirbal.text.morphology.letters import FOLDED, POWERS, Integers, Letters, hash_of, joined, numbers_of

# Saved weights name facts by their place here, so new ones go at the end. `head` is the word without its suffixes,
# `tail` the word without its prefixes, and a fact that starts with `n_` is a frequency level.
_NAMES = """
one prefix inner_prefix outer_prefix has_prefix suffix inner_suffix outer_suffix has_suffix
length first first_two last last_two ending stem head tail shape
n_word n_stem n_head n_tail n_article_tail n_other_person n_before n_after attested
n_article n_and n_to n_he n_present n_article_feminine n_her n_his n_plural n_she n_they n_adjective
"""
FACTS = _NAMES.split()
_PROBED = FACTS.index("n_article")

# Forms in which a real stem is likely to have been seen: what goes before it, and after it.
_FORMS = ("ال_", "و_", "ل_", "ي_", "ب_", "ال_ه", "_ها", "_ه", "_ات", "_ت", "_وا", "_ي")
_PROBES = np.array([(hash_of(before), hash_of(after), len(after)) for before, after in (f.split("_") for f in _FORMS)])
_ARTICLE, _YA, _TA = hash_of("ال"), hash_of("ي"), hash_of("ت")

# The letters that patterns add to a root. The others are all alike in a stem's shape.
_SHAPES = np.ones(len(FOLDED), np.int64)
_SHAPES[numbers_of("اويتمن")] = np.arange(2, 8)

WEIGHT_BITS = 18
_MIXERS = (0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x565667B19E3779F9, 0x27D4EB2F165667C5)
_PER_LEVEL = 1 / 12


@inline
def _part(hashes: Integers, start: int, end: int) -> int:
    return hashes[end] - hashes[start] * POWERS[end - start]  # type: ignore[no-any-return]


@tight_kernel
def find_facts(
    word: Letters, hashes: Integers, prefix: Integers, suffix: Integers, table: Frequencies, facts: Integers
) -> None:
    """`hashes[i]` is the hash of the word's first `i` letters."""
    size = len(word)
    start, end = prefix[LENGTH], size - suffix[LENGTH]
    stem, head, tail = _part(hashes, start, end), hashes[end], _part(hashes, start, size)
    shape = 0
    for letter in word[start : min(end, start + 7)]:
        shape = 8 * shape + _SHAPES[FOLDED[letter]]
    other_person = joined(_TA if word[start] == _YA else _YA, _part(hashes, start + 1, end), end - start - 1)
    before, after, attested = _probe(stem, end - start, table, facts)
    found = (
        *(1, prefix[WHOLE], prefix[INNER], prefix[OUTER], np.int64(start > 0)),
        *(suffix[WHOLE], suffix[INNER], suffix[OUTER], np.int64(end < size)),
        *(min(end - start, 8), np.int64(word[start]), _part(hashes, start, min(start + 2, end))),
        *(np.int64(word[end - 1]), _part(hashes, max(start, end - 2), end), np.int64(word[-1])),
        *(stem, head, tail, shape),
        *(level(table, hashes[size]), level(table, stem), level(table, head), level(table, tail)),
        *(level(table, joined(_ARTICLE, tail, size - start)), level(table, other_person), before, after, attested),
    )
    for place, fact in enumerate(found):
        facts[place] = fact


@inline
def _probe(stem: int, length: int, table: Frequencies, facts: Integers) -> tuple[int, int, int]:
    """Note the level of each form. Give the best with something before the stem, the best after, and how many exist."""
    before = after = attested = 0
    for probe in range(len(_PROBES)):
        form = joined(joined(_PROBES[probe, 0], stem, length), _PROBES[probe, 1], _PROBES[probe, 2])
        found = facts[_PROBED + probe] = level(table, form)
        if _PROBES[probe, 0]:
            before = max(before, found)
        else:
            after = max(after, found)
        attested += found > 0
    return before, after, attested


@kernel
def find_features(rows: Integers, templates: NDArray[np.uint8]) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """For each row of facts and each template: the weight that they pick, and its multiplier.

    A template is two facts, then a third less a fourth: in steps of a given size, or as the multiplier if that is 0.
    """
    shape = len(rows), len(templates)
    places, amounts = np.empty(shape, np.uint32), np.empty(shape, np.float32)
    for row in range(len(rows)):
        facts = rows[row]
        for number in range(len(templates)):
            step = templates[number, 4]
            amount = facts[templates[number, 2]] - facts[templates[number, 3]]
            key = facts[templates[number, 0]] * _MIXERS[0] + facts[templates[number, 1]] * _MIXERS[1]
            key += number * _MIXERS[2] + (2 * amount >> step) * (step > 0) * _MIXERS[3]
            places[row, number] = np.uint64(key) >> np.uint64(64 - WEIGHT_BITS)
            amounts[row, number] = 1.0 if step else amount * _PER_LEVEL
    return places, amounts
