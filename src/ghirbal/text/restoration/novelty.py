"""The cost of taking a fragment as written when the lexicon lacks it: a new word, or a known one with clitics."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, wide
from ghirbal.text.packed import Packed, pack
from ghirbal.text.restoration.alphabet import LETTER_COUNT, SIGN, Signs, signs
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT
from ghirbal.text.restoration.trie import NOWHERE, ROOT, Costs, Nodes, build_trie, child, walk

# With the cost of each in nats.
PREFIXES = {"": 0.0} | {
    first + second: first_cost + second_cost
    for first, first_cost in {"": 0.0, "و": 2.0, "ف": 3.5}.items()
    for second, second_cost in (
        {"": 0.0, "ال": 2.0, "ب": 3.0, "ل": 3.0, "بال": 3.5, "لل": 3.5, "يا": 4.0, "ما": 4.0, "كال": 5.0, "هال": 4.5}
        | {"عال": 5.0, "ك": 5.0, "س": 5.0, "ح": 5.0, "ه": 5.0, "م": 5.0, "ت": 5.0, "ي": 5.0, "ن": 5.0, "ا": 5.0}
    ).items()
}
SUFFIXES = (
    {"": 0.0, "ه": 2.5, "ك": 3.0, "ي": 3.0, "ها": 3.0, "هم": 3.0, "كم": 3.5, "نا": 3.5, "ين": 3.5, "ات": 3.5}
    | dict.fromkeys(("وا", "و", "ون", "ت", "ني", "يه", "ا", "ش"), 4.0)
    | dict.fromkeys(("هن", "كن", "ان", "كي", "لك", "لي", "لنا", "لهم", "لكم", "له", "لها", "كو", "يين", "ج"), 5.0)
)

_EDGE = LETTER_COUNT
_SIZE = LETTER_COUNT + 1
_STRANGE_SIGN = 12 * NAT
_SHORTEST_STEM = 3
_TA, _HA = SIGN["ت"], SIGN["ه"]


class Novelty(NamedTuple):
    # The cost of a letter after two others.
    trigrams: Costs
    prefixes: Nodes
    suffixes: Nodes


def fit_trigrams(words: Packed) -> Costs:
    """Letter trigrams over distinct words, since new words look like rare ones, not like frequent ones."""
    letters = np.insert(signs()[words.characters], np.repeat(words.offsets, 2), _EDGE).astype(np.int32)
    seen = np.bincount((letters[:-2] * _SIZE + letters[1:-1]) * _SIZE + letters[2:], minlength=_SIZE**3)
    counts = seen.reshape(_SIZE, _SIZE, _SIZE).astype(float)
    counts[:, _EDGE, _EDGE] = 0
    chances: NDArray[np.float64] = np.full(_SIZE, 1 / _SIZE)
    for order in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
        chances = (order + 8 * chances) / (order.sum(axis=-1, keepdims=True) + 8)
    costs: Costs = np.minimum(-np.log(chances) * NAT, _STRANGE_SIGN).round().astype(np.uint8)
    return costs


def _affix_trie(costs: dict[str, float]) -> Nodes:
    eighths = (np.array(list(costs.values())) * NAT).astype(np.uint8)
    return build_trie(pack(list(costs)), eighths, np.zeros(len(costs), np.uint8))[0]


def novelty_of(trigrams: Costs) -> Novelty:
    return Novelty(trigrams, _affix_trie(PREFIXES), _affix_trie(SUFFIXES))


@inline
def spelling_cost(trigrams: Costs, seen: Signs, start: int, end: int) -> int:
    cost, before, last = 0, _EDGE, _EDGE
    for at in range(start, end):
        if seen[at] < LETTER_COUNT:
            cost += trigrams[before, last, seen[at]]
            before, last = last, wide(seen[at])
        else:
            cost += _STRANGE_SIGN
    return cost + int(trigrams[before, last, _EDGE])


@inline
def inflected_cost(nodes: Nodes, prefixes: Nodes, suffixes: Nodes, seen: Signs, start: int, end: int) -> int:
    """The cheapest reading as a prefix, a known word and a suffix. A word's final ه may turn to ت before the suffix."""
    best, prefix = 4 * IMPOSSIBLE, ROOT
    for first in range(start, end - _SHORTEST_STEM + 1):
        stem = ROOT if prefixes[prefix]["cost"] < IMPOSSIBLE else NOWHERE
        for at in range(first, end):
            if stem == NOWHERE:
                break
            feminine = child(nodes, stem, _HA) if seen[at] == _TA and at + 1 < end else NOWHERE
            stem = child(nodes, stem, seen[at])
            suffix = walk(suffixes, ROOT, seen, at + 1, end) if at + 1 - first >= _SHORTEST_STEM else NOWHERE
            if suffix != NOWHERE and suffixes[suffix]["cost"] < IMPOSSIBLE:
                for word in (stem, feminine):
                    if word != NOWHERE and nodes[word]["standing"]:
                        best = min(best, nodes[word]["cost"] + prefixes[prefix]["cost"] + suffixes[suffix]["cost"])
        prefix = child(prefixes, prefix, seen[first])
        if prefix == NOWHERE:
            break
    return best
