"""The words that restoration may choose from, with the cost of each."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text.packed import pack
from ghirbal.text.restoration.alphabet import FIRST_LATIN, signs
from ghirbal.text.restoration.channel import IMPOSSIBLE, NAT
from ghirbal.text.restoration.novelty import PREFIXES, SUFFIXES, fit_trigrams
from ghirbal.text.restoration.trie import LONGEST_WORD, Costs, Nodes, build_trie, spell

Nats = NDArray[np.float64]

L = dict(VALID=9, INFLECT=400, LEAST=2, VMAX=9)


def _as_costs(nats: Nats) -> Costs:
    costs: Costs = np.clip((nats * NAT).round(), 1, IMPOSSIBLE - 1).astype(np.uint8)
    return costs


class Lexicon(NamedTuple):
    nodes: Nodes
    parents: NDArray[np.int32]
    trigrams: Costs

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> "Lexicon":
        """A word costs minus the log of its share among the words of its script."""
        words, seen = list(counts), np.fromiter(counts.values(), float, len(counts))
        packed = pack(words)
        latin = (signs()[packed.characters[packed.offsets[:-1]]] >= FIRST_LATIN).astype(int)
        nats = np.log(np.bincount(latin, seen)[latin] / seen)
        return cls(*build_trie(words, _as_costs(nats), seen >= L["VALID"]), fit_trigrams(packed))

    def leaning(self, nats_for: Callable[[list[str]], Nats]) -> "Lexicon":
        """A copy in which some words are likelier, by the nats given, and the likeliest have all their clitic forms.

        People disguise the words that matter, so a disguised word is more often one of those than counts suggest.
        """
        ends = np.flatnonzero(self.nodes["cost"] < IMPOSSIBLE)
        words, valid = spell(self.nodes, self.parents, ends).texts(), self.nodes["valid"][ends] > 0
        nats, bonus = self.nodes["cost"][ends] / NAT, nats_for(words)
        stems = np.flatnonzero(valid & (bonus >= 0.75 * bonus.max()) & (bonus > 0))
        forms = _clitic_forms({words[stem]: nats[stem] for stem in stems[np.argsort(nats[stems])][: L["INFLECT"]]})
        for word in forms.keys() & words:
            del forms[word]
        nats = np.append(nats - bonus, np.fromiter(forms.values(), float) - nats_for(list(forms)))
        valid = np.append(valid, np.zeros(len(forms), bool))
        return Lexicon(*build_trie([*words, *forms], _as_costs(nats), valid), self.trigrams)


def _clitic_forms(stems: Mapping[str, float]) -> dict[str, float]:
    affixes = [
        (prefix, suffix, before + after)
        for prefix, before in PREFIXES.items()
        for suffix, after in SUFFIXES.items()
        if before + after <= 6.5
    ]
    forms = (
        (prefix + stem + suffix, nats + extra + 1)
        for stem, nats in stems.items()
        if len(stem) > 2 and not stem.isascii()
        for prefix, suffix, extra in affixes
    )
    return {form: nats for form, nats in sorted(forms, key=lambda form: -form[1]) if len(form) <= LONGEST_WORD}
