"""A word list, ready to be searched for."""

import string
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ghirbal.text.characters import kinds
from ghirbal.text.hashing import Hashes, Vocabulary
from ghirbal.text.matching.automaton import ROWS
from ghirbal.text.matching.forms import Forms, letter_costs
from ghirbal.text.matching.search import LETTER, LONGEST_CLITIC, MATCH, Index, Matches, Workspace, find
from ghirbal.text.matching.words import LONGEST_STRETCH, Bytes, Words, cut, text_keys
from ghirbal.text.packed import pack
from ghirbal.text.restoration.alphabet import signs
from ghirbal.text.restoration.novelty import PREFIXES, SUFFIXES
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT

# A digit, or the يا of the next insult, written against a word.
_STUCK = dict.fromkeys([*string.digits, "يا", "هيا", "كيا", "ينيا"], 3.5)
_PREFIXES = PREFIXES | {"el": 2.0, "al": 2.0, "l": 3.0, "w": 3.0, "ya": 3.0, "wel": 4.0}
_SUFFIXES = SUFFIXES | _STUCK | {"a": 4.0, "s": 4.0, "e": 4.0, "in": 4.0, "at": 4.0, "ak": 4.0, "ek": 4.0, "kom": 4.0}


class Matcher:
    """Of the entries that fit a place, the one with the most `worth` (in nats), letters and likelihood is found.

    An entry whose worth is below 0 is never guessed at.
    """

    def __init__(self, entries: Sequence[str], worth: ArrayLike = 0, costs: Bytes | None = None) -> None:
        self.entries, self.costs = entries, letter_costs() if costs is None else costs
        self._index = Index(
            Forms.of(entries, self.costs),
            (np.broadcast_to(worth, len(entries)) * NAT).astype(np.int16),
            np.minimum(np.diff(cut(pack(entries)).posts), 255).astype(np.uint8),
            *_clitic_table(_PREFIXES),
            *_clitic_table(_SUFFIXES),
            signs(),
            kinds(),
        )

    def find(self, words: Words, doubtful: NDArray[np.bool_]) -> Matches:
        """A `MATCH` for each word, in the columns `WRITTEN` and `DISGUISED`. Only doubtful words may be disguises."""
        found = np.zeros((len(doubtful), 2), MATCH)
        found["entry"] = -1
        letters, seen = np.zeros(LONGEST_STRETCH, LETTER), np.empty(LONGEST_STRETCH, np.uint8)
        before, after = np.empty((2, LONGEST_CLITIC + 1), np.int64)
        marks = np.empty((ROWS, self._index.forms.fitting.shape[2]), np.uint64)
        find(words, doubtful, self._index, Workspace(letters, seen, before, after, marks), found)
        return found


def _clitic_table(nats: Mapping[str, float]) -> tuple[Hashes, Bytes]:
    costs = np.array([IMPOSSIBLE, *(round(cost * NAT) for cost in nats.values())], np.uint8)
    return Vocabulary.of(text_keys(cut(pack(list(nats))))).slots, costs
