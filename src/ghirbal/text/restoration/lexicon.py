"""The words that restoration may choose from, with the cost of each."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text.packed import encode, pack
from ghirbal.text.script import DIALECT_LETTERS
from ghirbal.text.restoration.alphabet import FIRST_LATIN, signs
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.novelty import PREFIXES, SUFFIXES, fit_trigrams
from ghirbal.text.restoration.trie import LONGEST_WORD, Costs, Nodes, build_trie, spell

Nats = NDArray[np.float64]

RARE, VALID, COMMON = range(3)
L = dict(VALID=6, COMMON=24, SHORT=600, INFLECT=400, LEAST=2, VMAX=9)


def as_costs(nats: Nats) -> Costs:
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
        dialect = np.add.reduceat(np.isin(packed.characters, encode("".join(DIALECT_LETTERS))), packed.offsets[:-1]) > 0
        return cls(*build_trie(words, as_costs(nats), _standing(counts, seen, np.diff(packed.offsets), dialect)), fit_trigrams(packed))

    def entries(self) -> tuple[list[str], Nats, Costs]:
        """The words, with the cost and the standing of each."""
        ends = np.flatnonzero(self.nodes["cost"] < IMPOSSIBLE)
        return spell(self.nodes, self.parents, ends).texts(), self.nodes["cost"][ends] / NAT, self.nodes["valid"][ends]

    def leaning(self, nats_for: Callable[[list[str]], Nats]) -> "Lexicon":
        """A copy in which some words are likelier, by the nats given, and the likeliest have all their clitic forms.

        People disguise the words that matter, so a disguised word is more often one of those than counts suggest.
        """
        words, nats, valid = self.entries()
        bonus = nats_for(words)
        stems = np.flatnonzero((valid > 0) & (bonus >= 0.75 * bonus.max()) & (bonus > 0))
        forms = _clitic_forms({words[stem]: nats[stem] for stem in stems[np.argsort(nats[stems])][: L["INFLECT"]]})
        for word in forms.keys() & words:
            del forms[word]
        nats = np.append(nats - bonus, np.fromiter(forms.values(), float) - nats_for(list(forms)))
        valid = np.append(valid, np.zeros(len(forms), np.uint8))
        return Lexicon(*build_trie([*words, *forms], as_costs(nats), valid), self.trigrams)


def _standing(counts: Mapping[str, int], seen: Nats, lengths: NDArray[np.int64], dialect: NDArray[np.bool_]) -> Costs:
    """Fragments of one or two letters and words with dialect letters occur often by accident, so they need more."""
    valid = seen >= np.where(dialect | (lengths <= 2), 25 * L["VALID"], L["VALID"])
    words, rows = list(counts), np.flatnonzero(valid & (lengths > 3))
    family = seen.copy()
    for row in rows.tolist():
        word = words[row]
        # A noun is no rarer for mostly taking the article, and a vocative written against its noun is no new word.
        family[row] += counts.get(f"ال{word}", 0)
        if word.startswith("يا") and len(word) > 4 and counts.get(word[2:], 0) > seen[row]:
            family[row] = 0
    common = valid & (family >= np.where(lengths <= 2, L["SHORT"], L["COMMON"]))
    return valid.astype(np.uint8) + common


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
