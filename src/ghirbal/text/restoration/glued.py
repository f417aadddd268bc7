"""A telling word inside an unknown one, as in غبي123 or ياحمارياوجه, which the wary reading would leave out whole."""

import re

import numpy as np

from ghirbal.jit import tight_kernel
from ghirbal.text.packed import CodePoints, Packed
from ghirbal.text.restoration.alphabet import Signs, signs
from ghirbal.text.restoration.changes import Change, Changes
from ghirbal.text.restoration.lexicon import COMMON, Lexicon
from ghirbal.text.restoration.lines import beyond_bound
from ghirbal.text.restoration.prices import NAT
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE, ROOT, Nodes, child
from ghirbal.text.restoration.workspace import Integers

# In the wary lexicon, only strong evidence of harm makes a word this cheap.
_TELLING = 13 * NAT
_SHORTEST, _SHORTEST_GUESS, _LONGEST_RUN = 3, 4, 16
_ARABIC = re.compile("[ء-يگچپڤ]+")
_LAUGHTER = ("هه", "خخ")


def with_glued_words(texts: Packed, changes: Changes, wary: Nodes, lexicon: Lexicon) -> Changes:
    """It is certain if the rest is other words or no Arabic at all; otherwise the whole may be a rare word."""
    inside = np.zeros((len(changes.places), 2), np.int64)
    _find_telling(texts.characters, changes.places, changes.words.offsets, wary, signs(), inside)
    removed, added = [], []
    # A post past the bound has shown enough telling words already.
    telling = inside[:, 1] > 0
    for row, written, _ in changes.each(texts, telling & ~beyond_bound(texts, changes.places[:, 0], telling)):
        first, last = inside[row].tolist()
        if lexicon.is_valid(written):
            continue
        before, after = (_as_words(rest, lexicon) for rest in (written[:first], written[last:]))
        certain = before is not None and after is not None
        if certain or last - first >= _SHORTEST_GUESS:
            words = " ".join([*(before or ()), written[first:last], *(after or ())])
            removed.append(row)
            start, end, _ = changes.places[row].tolist()
            added.append(Change(start, end, words, certain))
    return changes.amended(removed, added)


def _as_words(text: str, lexicon: Lexicon) -> list[str] | None:
    """The fewest common words that the Arabic letters make; None if they make none."""
    words: list[str] = []
    for run in _ARABIC.findall(text):
        splits: dict[int, list[str]] = {0: []}
        for start in range(len(run) if len(run) <= _LONGEST_RUN else 0):
            for end in range(start + 2, min(len(run), start + LONGEST_WORD // 2) + 1) if start in splits else ():
                shorter = end not in splits or len(splits[start]) + 1 < len(splits[end])
                if shorter and (run[start:end] in _LAUGHTER or _is_word(run[start:end], lexicon)):
                    splits[end] = [*splits[start], run[start:end]]
        if len(run) not in splits:
            return None
        words += splits[len(run)]
    return words


def _is_word(piece: str, lexicon: Lexicon) -> bool:
    """Most pairs of letters are common words and endings alike."""
    return piece in ("يا", "في", "من", "لا", "ام") if len(piece) == 2 else lexicon.standing(piece) == COMMON


@tight_kernel
def _find_telling(
    text: CodePoints, places: Integers, word_ends: Integers, nodes: Nodes, sign: Signs, inside: Integers
) -> None:
    """For each stretch that is left out, where its cheapest telling word starts and ends within it."""
    for row in range(len(places)):
        start, end, least = places[row, 0], places[row, 1], _TELLING
        for first in range(start, end if word_ends[row] == word_ends[row + 1] else start):
            node = ROOT
            for at in range(first, end):
                node = child(nodes, node, sign[text[at]])
                if node == NOWHERE:
                    break
                if at + 1 - first >= _SHORTEST and nodes[node]["cost"] < least:
                    least, inside[row, 0], inside[row, 1] = nodes[node]["cost"], first - start, at + 1 - start
