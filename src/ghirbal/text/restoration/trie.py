"""The lexicon as a tree of letters, laid out level by level so that a node's children are neighbours."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import kernel, tight_kernel
from ghirbal.text.packed import Offsets, Packed
from ghirbal.text.restoration.alphabet import LETTER_CODES, LETTER_COUNT, Signs, signs
from ghirbal.text.restoration.prices import IMPOSSIBLE

# `children` has a bit for each letter that can follow, `cost` is the word's (IMPOSSIBLE if none ends here), `best` is
# the least cost at or below the node, and a word with any `standing` is never read as another.
NODE = np.dtype(
    [("children", "<u8"), ("first", "<i4"), ("best", "u1"), ("cost", "u1"), ("standing", "u1"), ("letter", "u1")]
)
Nodes = NDArray[np.void]
Costs = NDArray[np.uint8]

ROOT, NOWHERE = 0, -1
LONGEST_WORD = 18
_ONE = np.uint64(1)


@tight_kernel
def count_bits(bits: np.uint64) -> int:
    # The compiler turns this loop into one instruction.
    count = 0
    while bits:
        bits &= bits - _ONE
        count += 1
    return count


@tight_kernel
def child(nodes: Nodes, node: int, letter: int) -> int:
    if letter >= LETTER_COUNT:
        return NOWHERE
    bit = _ONE << np.uint64(letter)
    children = nodes[node]["children"]
    return nodes[node]["first"] + count_bits(children & (bit - _ONE)) if children & bit else NOWHERE


@tight_kernel
def walk(nodes: Nodes, node: int, seen: Signs, start: int, end: int) -> int:
    while start < end and node != NOWHERE:
        node = child(nodes, node, seen[start])
        start += 1
    return node


def build_trie(words: Packed, costs: Costs, standing: Costs) -> tuple[Nodes, NDArray[np.int32]]:
    """The nodes for distinct words of the alphabet's letters, and each node's parent."""
    letters, lengths = signs()[words.characters], np.diff(words.offsets)
    reached = np.zeros(len(lengths), np.int64)
    levels, size = [np.zeros(1, np.int64)], 1
    for depth in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        edges = reached[longer] * LETTER_COUNT + letters[words.offsets[longer] + depth]
        level, places = np.unique(edges, return_inverse=True)
        reached[longer] = size + places
        levels.append(level)
        size += len(level)
    nodes = np.zeros(size, NODE)
    parents, nodes["letter"] = np.divmod(np.concatenate(levels), LETTER_COUNT)
    nodes["cost"] = IMPOSSIBLE
    nodes["cost"][reached], nodes["standing"][reached] = costs, standing
    nodes["best"] = nodes["cost"]
    parents = parents.astype(np.int32)
    _link(nodes, parents)
    return nodes, parents


@kernel
def _link(nodes: Nodes, parents: NDArray[np.int32]) -> None:
    for node in range(len(nodes) - 1, ROOT, -1):
        parent = nodes[parents[node]]
        parent["children"] |= _ONE << np.uint64(nodes[node]["letter"])
        parent["first"] = node
        parent["best"] = min(parent["best"], nodes[node]["best"])


def spell(nodes: Nodes, parents: NDArray[np.int32], ends: Offsets) -> Packed:
    """The words that end at these nodes."""
    paths = [ends]
    while paths[-1].any():
        paths.append(parents[paths[-1]].astype(np.int64))
    path = np.stack(paths[::-1], axis=1)
    offsets = np.append(0, np.count_nonzero(path, axis=1).cumsum())
    return Packed(LETTER_CODES[nodes["letter"][path[path != ROOT]]], offsets)
