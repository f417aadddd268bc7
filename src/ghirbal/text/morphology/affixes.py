"""The chains of prefixes and suffixes that a word can carry, in Farasa's scheme with the dialects' clitics added."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ghirbal.text.morphology.letters import LETTER_COUNT, Integers, hash_of, numbers_of

_CONJUNCTIONS = ["", "و+", "ف+"]
_BEFORE_NOUNS = "ال+ ب+ ل+ ك+ ع+ ف+ ب+ال+ ك+ال+ ع+ال+ ف+ال+ م+ال+ ه+ال+ ب+ه+ال+ ل+ه+ال+ ع+ه+ال+ يا+ يا+ال+"
_BEFORE_VERBS = "س+ ح+ ه+ م+ ما+ م+ب+ ما+ب+ م+ه+ م+ح+ ما+ك+ عم+ عم+ب+ رح+"
# After ل the article loses its alef (للعلماء), and merges with a stem's own ل (للغة, لله).
_CONTRACTED = {"ل+ال+": ["لل", "ل"], "ل+ال": ["ل"]}

_ENDINGS = "+ت +ات +ين +ون +ان +ت+ين +و +ي +ا +نا +ت+ي +ت+و +تم"
_FINAL_ENDINGS = "+وا +ت+وا +ت+ان +وا+ش +ما"
_PRONOUNS = "+ه +ها +هم +هن +هما +ك +كم +كن +كي +كما +ي +ني +نا +و +ا +ن +كون +هون +كو +هو +ج +يا"
_DATIVES = "+ل+ي +ل+ك +ل+ه +ل+ها +ل+هم +ل+هن +ل+نا +ل+كم +ل+كن +ل+و +ل+ا +ل+ن"

# What a kernel knows of a chain: its written length, hashes of it and of its two ends, and whether it is contracted.
LENGTH, WHOLE, INNER, OUTER, MERGES = range(5)
LONGEST_CHAIN, LONGEST_ADDITION = 8, 6


class Chain(NamedTuple):
    written: str
    shown: str


class Chains(NamedTuple):
    """A tree of letters, read from the word's edge inwards. Node `i` ends the chains `first[i]` to `first[i + 1]`."""

    children: Integers
    first: Integers
    facts: Integers


@cache
def prefixes() -> list[Chain]:
    plain = [Chain(shown.replace("+", ""), shown) for shown in ["", *_BEFORE_NOUNS.split(), *_BEFORE_VERBS.split()]]
    plain += [Chain(written, shown) for shown, spellings in _CONTRACTED.items() for written in spellings]
    return sorted({Chain(first[:1] + rest.written, first + rest.shown) for first in _CONJUNCTIONS for rest in plain})


@cache
def suffixes() -> list[Chain]:
    endings, objects = ["", *_ENDINGS.split()], ["", *_PRONOUNS.split(), *_DATIVES.split()]
    shown = {"".join(parts) for parts in product(endings, objects, ["", "+ش"])} | {*_FINAL_ENDINGS.split()}
    shown |= {"".join(parts) for parts in product(["", "+ت", "+و"], ["+ها", "+هو"], _DATIVES.split())}
    return sorted((Chain(chain.replace("+", ""), chain) for chain in shown), key=lambda c: (c.written[::-1], c.shown))


@cache
def trees() -> tuple[Chains, Chains]:
    return _tree(prefixes(), 1), _tree(suffixes(), -1)


@cache
def additions(spaced: bool) -> tuple[Integers, Integers]:
    """For each chain and written letter, the characters put after that letter of a prefix, or before it in a suffix."""
    after, before = (
        np.zeros((len(c), LONGEST_CHAIN, LONGEST_ADDITION + 1), np.int64) for c in (prefixes(), suffixes())
    )
    for table, chains, step, plus in ((after, prefixes(), 1, "+ "), (before, suffixes(), -1, " +")):
        for row, chain in enumerate(chains):
            for place, added in enumerate(_added(chain.written[::step], chain.shown[::step])[::step]):
                added = added.replace("+", plus) if spaced else added
                table[row, place, : len(added)] = list(map(ord, added))
    return after, before


def _added(written: str, shown: str) -> list[str]:
    """What follows each written letter in the shown form."""
    added: list[str] = []
    for character in shown:
        if written.startswith(character, len(added)):
            added.append("")
        else:
            added[-1] += character
    return added


def _tree(chains: Sequence[Chain], step: int) -> Chains:
    """The chains come sorted by their letters from the edge, so that each node's own are neighbours."""
    paths = [chain.written[::step] for chain in chains]
    nodes = {path: node for node, path in enumerate(sorted({p[:end] for p in paths for end in range(len(p) + 1)}))}
    children = np.zeros((len(nodes), LETTER_COUNT), np.int64)
    for path, node in list(nodes.items())[1:]:
        # An affix may be spelt with ة, ى or آ, but a seated hamza always belongs to the stem.
        spellings = numbers_of(path[-1] + {"ه": "ة", "ي": "ى", "ا": "آ"}.get(path[-1], ""))
        children[nodes[path[:-1]], spellings] = node
    first = np.searchsorted([nodes[path] for path in paths], np.arange(len(nodes) + 1))
    return Chains(children, first.astype(np.int64), np.array([_facts(chain, step) for chain in chains], np.int64))


def _facts(chain: Chain, step: int) -> list[int]:
    parts = [*chain.shown.strip("+").split("+")[::step]]
    merges = chain.shown.removesuffix("+").endswith("ل+ال") and not chain.written.endswith("لل")
    kind = merges + (merges and not chain.shown.endswith("+"))
    whole = hash_of(chain.shown.replace("+", " ")) + (kind << 40)
    return [len(chain.written), whole, hash_of(parts[-1]) + (kind << 20), hash_of(parts[0]), merges]
