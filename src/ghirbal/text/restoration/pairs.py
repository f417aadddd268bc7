"""How much likelier a word is after another, from the open corpora. Only hashes of the pairs are kept."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from ghirbal.jit import inline, tight_kernel, wide
from ghirbal.text.restoration.alphabet import Signs
from ghirbal.text.restoration.prices import NAT

FILE = "pairs.safetensors"
# Each entry is part of a pair's hash, then its bonus in half nats. The rest of the hash chooses the row.
Pairs = NDArray[np.uint16]
ROWS, COLUMNS, BONUS_BITS = 1 << 18, 2, 4
MOST_BONUS = (1 << BONUS_BITS) - 1
# The hash of a post's start or end.
EDGE = 1
_PRIME = 2**31 - 1


@cache
def shipped_pairs() -> Pairs:
    return load(files(__package__).joinpath(FILE).read_bytes())["pairs"].copy()


@tight_kernel
def word_hash(letters: Signs) -> int:
    hashed = EDGE
    for letter in letters:
        hashed = (hashed * 48271 + letter + 1) % _PRIME
    return hashed


@inline
def pair_hash(first: int, second: int) -> int:
    return (first * 1583458089 + second) % _PRIME * 950706376 % _PRIME


@inline
def entry_of(pair: int) -> int:
    """A pair's entry without its bonus."""
    return pair // ROWS << BONUS_BITS & 0xFFFF


@tight_kernel
def pair_bonus(pairs: Pairs, first: int, second: int) -> int:
    pair = pair_hash(first, second)
    for column in range(COLUMNS):
        bonus = wide(pairs[pair % ROWS, column]) ^ entry_of(pair)
        if bonus <= MOST_BONUS:
            return bonus * NAT // 2
    return 0
