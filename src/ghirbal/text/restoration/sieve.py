"""A bit for each valid word. It fits the processor's cache, as the trie does not, and passes 3% of other words."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel
from ghirbal.text.restoration.trie import Nodes

Sieve = NDArray[np.uint8]
_BITS = 1 << 22


@inline
def extended(hashed: int, letter: int) -> int:
    """The hash of a word with one more letter. That of no letters is 0."""
    return (hashed + letter + 1) * 2654435 % _BITS


@inline
def may_hold(sieve: Sieve, hashed: int) -> bool:
    return bool(sieve[hashed >> 3] >> (hashed & 7) & 1)


@kernel
def sieve_of(nodes: Nodes, parents: NDArray[np.int32]) -> Sieve:
    sieve, hashes = np.zeros(_BITS // 8, np.uint8), np.zeros(len(nodes), np.int64)
    for node in range(1, len(nodes)):
        hashes[node] = hashed = extended(hashes[parents[node]], nodes[node]["letter"])
        if nodes[node]["standing"]:
            sieve[hashed >> 3] |= 1 << (hashed & 7)
    return sieve
