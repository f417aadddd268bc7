"""What the decoder knows, and the arrays that it works in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text.restoration.alphabet import Signs
from ghirbal.text.restoration.channel import Channel
from ghirbal.text.restoration.novelty import Novelty
from ghirbal.text.restoration.prices import Prices
from ghirbal.text.restoration.trie import Nodes

Integers = NDArray[np.int64]

# A run of letters and digits. `node` is where it leads in the lexicon, `keep` is the cost of leaving it as it is, and a
# `sound` one is never changed on its own. Decoding fills `reading` (a node, KEPT or SPLIT), which runs to `stop`.
FRAGMENT = np.dtype([(field, "i8") for field in ("start", "end", "way", "node", "keep", "sound", "reading", "stop")])
Fragments = NDArray[np.void]

# The way of links, numbers and other scripts, which are never touched.
FIXED = -1
# Before decoding, a letter of no known script covers what must not change.
COVER = ord("一")
KEPT, SPLIT = -1, -2
STACK_SIZE = 8192


class Knowledge(NamedTuple):
    kind: Signs
    sign: Signs
    nodes: Nodes
    novelty: Novelty
    channel: Channel
    prices: Prices


class Workspace(NamedTuple):
    """All but the last three have a place for each character of the longest post."""

    seen: Signs
    # The cost of passing over a sign between fragments; -1 for a letter or digit.
    gaps: Integers
    # The cost of the rest of the post if a word ends here; NEVER if none may.
    after: Integers
    floor: Integers
    split_cost: Integers
    split_end: Integers
    fragments: Fragments
    stack: Integers
    # One number: how many more steps of search this post may take.
    steps_left: Integers

    @classmethod
    def for_length(cls, characters: int) -> Workspace:
        gaps, after, floor, split_cost, split_end = np.empty((5, characters + 1), np.int64)
        fragments, stack = np.empty(characters // 2 + 1, FRAGMENT), np.empty((STACK_SIZE, 3), np.int64)
        seen, steps_left = np.empty(characters + 1, np.uint8), np.zeros(1, np.int64)
        return cls(seen, gaps, after, floor, split_cost, split_end, fragments, stack, steps_left)
