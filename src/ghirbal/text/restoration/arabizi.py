"""Telling Arabizi from English and French."""

import numpy as np

from ghirbal.jit import tight_kernel, wide
from ghirbal.text.characters import DIGIT
from ghirbal.text.packed import CodePoints
from ghirbal.text.restoration.channel import ARABIZI, ENGLISH
from ghirbal.text.restoration.fragments import length
from ghirbal.text.restoration.prices import NAT
from ghirbal.text.restoration.search import best_reading
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE
from ghirbal.text.restoration.workspace import FIXED, Fragments, Knowledge, Workspace

# How much better a run of words, or one word on its own, must read as Arabic.
_ENOUGH_FOR_RUN, _ENOUGH_FOR_WORD = 6 * NAT, 10 * NAT
_MOST_AGAINST = 4 * NAT
_EVERYDAY_WORD = 7 * NAT


@tight_kernel
def _evidence(text: CodePoints, known: Knowledge, work: Workspace, fragment: np.void) -> int:
    """How much better one word reads as Arabic."""
    start, end, keep = fragment["start"], fragment["end"], int(fragment["keep"])
    if length(fragment) > 2 * LONGEST_WORD:
        return 0
    if fragment["sound"] and keep < _EVERYDAY_WORD and length(fragment) > 2:
        return -2 * _MOST_AGAINST
    work.after[end] = 0
    if not fragment["sound"]:
        keep = best_reading(known, work, wide(ENGLISH), start, end, keep)[0]
    gain = keep - best_reading(known, work, wide(ARABIZI), start, end, keep + _MOST_AGAINST)[0]
    digits = 0
    for at in range(start, end):
        digits += known.kind[text[at]] == DIGIT
    if length(fragment) <= 2:
        return min(gain, 2 * NAT) // 2
    # Digits among the letters are Arabizi's own mark, except at the end of a short code such as mp3.
    code = length(fragment) < 4 and known.kind[text[end - 1]] == DIGIT
    return gain + 7 * NAT if 0 < 2 * digits <= length(fragment) and gain > -_MOST_AGAINST and not code else gain


@tight_kernel
def mark_arabizi(text: CodePoints, known: Knowledge, work: Workspace, fragments: Fragments) -> None:
    """Latin letters are Arabizi where a word, or its whole run of words, reads much better as Arabic."""
    first = evidence = 0
    for index in range(len(fragments) + 1):
        if index < len(fragments) and fragments[index]["way"] == ENGLISH:
            # Until the post is decoded, `reading` is free to hold this.
            fragments[index]["reading"] = _evidence(text, known, work, fragments[index])
            evidence += fragments[index]["reading"]
        elif index == len(fragments) or fragments[index]["way"] != FIXED:
            for member in range(first, index):
                this = fragments[member]
                if this["way"] == ENGLISH and (evidence > _ENOUGH_FOR_RUN or this["reading"] > _ENOUGH_FOR_WORD):
                    this["way"], this["sound"], this["node"] = ARABIZI, False, NOWHERE
                    this["keep"] += 8 * NAT
                    work.gaps[this["end"]] = min(work.gaps[this["end"]], known.prices.space_gap)
            first, evidence = index + 1, 0
