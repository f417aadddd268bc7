"""The words that restoration may choose from, with the cost of each."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text.packed import Packed, encode, pack
from ghirbal.text.restoration.alphabet import FIRST_LATIN, signs
from ghirbal.text.restoration.novelty import PREFIXES, SUFFIXES, fit_trigrams
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE, ROOT, Costs, Nodes, build_trie, spell, walk
from ghirbal.text.script import DIALECT_LETTERS

Nats = NDArray[np.float64]

# A word's standing. Restoration never reads a valid word as another, and the wary reading never a common one.
RARE, VALID, COMMON = range(3)
_VALID_COUNT, _COMMON_COUNT = 6, 24
# Two letters, or a dialect letter for a standard one, turn up this much more often by accident.
_ACCIDENTS = 25
# The shipped counts take a word of a post as 3; the user's own posts are closer still to what will be seen.
_OWN_WORD_COUNT = 4
_OWN_SHARE, _MOST_OWN_WEIGHT = 0.5, 80
_INFLECTED_STEMS = 400
_DEAREST_CLITICS = 6.5


class Entries(NamedTuple):
    words: Packed
    nats: Nats
    standing: Costs


class Lexicon(NamedTuple):
    nodes: Nodes
    parents: NDArray[np.int32]
    trigrams: Costs

    @classmethod
    def of(cls, shipped: Mapping[str, int], own: Mapping[str, int]) -> Lexicon:
        """A word costs minus the log of its share among the words of its script."""
        counts = {word: shipped.get(word, 0) + _OWN_WORD_COUNT * count for word, count in own.items()}
        counts = counts | dict(shipped) | counts
        words, seen = pack(list(counts)), np.fromiter(counts.values(), float, len(counts))
        # The user's words come first. Those that recur show what this traffic is about, so they weigh more still.
        weights, repeats = seen.copy(), np.fromiter(own.values(), float, len(own)) - 1
        weights[: len(own)] += repeats * min(_MOST_OWN_WEIGHT, _OWN_SHARE * seen.sum() / (repeats.sum() + 1))
        latin = (signs()[words.characters[words.offsets[:-1]]] >= FIRST_LATIN).astype(int)
        nats = np.log(np.bincount(latin, weights)[latin] / weights)
        return cls.holding(Entries(words, nats, _standing(counts, words, seen)), fit_trigrams(words))

    @classmethod
    def holding(cls, entries: Entries, trigrams: Costs) -> Lexicon:
        costs = np.clip((entries.nats * NAT).round(), 1, IMPOSSIBLE - 1).astype(np.uint8)
        return cls(*build_trie(entries.words, costs, entries.standing), trigrams)

    def _node(self, word: str) -> np.void | None:
        node = walk(self.nodes, ROOT, signs()[encode(word)], 0, len(word))
        return None if node == NOWHERE else self.nodes[node]

    def standing(self, word: str) -> int:
        return RARE if (node := self._node(word)) is None else int(node["standing"])

    def is_valid(self, word: str) -> bool:
        return self.standing(word) > RARE

    def chance(self, word: str) -> float:
        """The word's share of all words; 0 if it is not listed."""
        cost = IMPOSSIBLE if (node := self._node(word)) is None else int(node["cost"])
        return math.exp(-cost / NAT) if cost < IMPOSSIBLE else 0.0

    def entries(self) -> Entries:
        ends = np.flatnonzero(self.nodes["cost"] < IMPOSSIBLE)
        words = spell(self.nodes, self.parents, ends)
        return Entries(words, self.nodes["cost"][ends] / NAT, self.nodes["standing"][ends])

    def favouring(self, nats_for: Callable[[list[str]], Nats]) -> Lexicon:
        """A copy in which some words are likelier, by the nats given, and the likeliest have all their clitic forms.

        People disguise the words that matter, so a disguised word is more often one of those than counts suggest.
        """
        packed, nats, standing = self.entries()
        words = packed.texts()
        bonus = nats_for(words)
        stems = np.flatnonzero((standing > RARE) & (bonus >= 0.75 * bonus.max()) & (bonus > 0))
        forms = _clitic_forms({words[stem]: nats[stem] for stem in stems[np.argsort(nats[stems])][:_INFLECTED_STEMS]})
        for word in forms.keys() & words:
            del forms[word]
        nats = np.append(nats - bonus, np.fromiter(forms.values(), float) - nats_for(list(forms)))
        standing = np.append(standing, np.full(len(forms), RARE, np.uint8))
        return Lexicon.holding(Entries(pack([*words, *forms]), nats, standing), self.trigrams)


def _standing(counts: Mapping[str, int], words: Packed, seen: Nats) -> Costs:
    lengths, spelled = np.diff(words.offsets), list(counts)
    dialect = np.add.reduceat(np.isin(words.characters, encode("".join(DIALECT_LETTERS))), words.offsets[:-1]) > 0
    valid = seen >= _VALID_COUNT * np.where(dialect | (lengths <= 2), _ACCIDENTS, 1)
    family = seen.copy()
    for row in np.flatnonzero(valid & (lengths > 3)).tolist():
        word = spelled[row]
        # A noun is no rarer for mostly taking the article, and a vocative written against its noun is no new word.
        family[row] += counts.get(f"ال{word}", 0)
        if word.startswith("يا") and len(word) > 4 and counts.get(word[2:], 0) > seen[row]:
            family[row] = 0
    common = valid & (family >= _COMMON_COUNT * np.where(lengths <= 2, _ACCIDENTS, 1))
    return np.select([common, valid], [COMMON, VALID], RARE).astype(np.uint8)


def _clitic_forms(stems: Mapping[str, float]) -> dict[str, float]:
    affixes = [
        (prefix, suffix, before + after)
        for prefix, before in PREFIXES.items()
        for suffix, after in SUFFIXES.items()
        if before + after <= _DEAREST_CLITICS
    ]
    forms = (
        (prefix + stem + suffix, nats + extra + 1)
        for stem, nats in stems.items()
        if len(stem) > 2 and stem >= "ء"
        for prefix, suffix, extra in affixes
    )
    return {form: nats for form, nats in sorted(forms, key=lambda form: -form[1]) if len(form) <= LONGEST_WORD}
