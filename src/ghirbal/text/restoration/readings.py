"""The likeliest reading of a whole post: which fragments to keep, respell, join, split or leave out."""

import numpy as np

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.restoration.channel import ENGLISH, PLAIN
from ghirbal.text.restoration.fragments import length
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT, NEVER
from ghirbal.text.restoration.search import best_reading
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE, ROOT, child, walk
from ghirbal.text.restoration.workspace import FIXED, KEPT, SPLIT, Fragments, Knowledge, Workspace

# A total cost, a node or KEPT or SPLIT, and where the reading stops.
Reading = tuple[int, int, int]

# Two pieces of a word that is also misspelt are sought only if they have this few letters together.
_LONGEST_PAIR = 8
# A word with a sign or two between each of its letters.
_WIDEST = 3 * LONGEST_WORD


@tight_kernel
def choose_readings(known: Knowledge, work: Workspace, fragments: Fragments) -> None:
    """From the last fragment to the first, find the cheapest reading of the rest of the post."""
    rest, prices = 0, known.prices
    for index in range(len(fragments) - 1, -1, -1):
        this = fragments[index]
        start, end, way, sound = this["start"], this["end"], this["way"], this["sound"]
        best = (this["keep"] + rest, KEPT, end)
        if way != FIXED:
            if prices.unread:
                best = _left_out(known, work, fragments, index, best)
            best = _joined(known, work, fragments, index, best)
            reach = fragments[_reach(fragments, index)]["end"]
            if (reach > end or not sound) and length(this) <= _WIDEST:
                work.after[end] = NEVER if sound else rest - prices.rebate
                total, node, stop = best_reading(known, work, way, start, reach, best[0])
                if node != NOWHERE:
                    best = (total, KEPT if node == this["node"] and stop == end else node, stop)
            if not sound and way in (PLAIN, ENGLISH):
                total = _split(known, work, start, end) + rest
                if total < best[0] and work.split_end[start] < end:
                    best = (total, SPLIT, end)
        work.after[end] = rest - prices.rebate
        rest, this["reading"], this["stop"] = best


@inline
def _doubtful(fragment: np.void) -> bool:
    return not fragment["sound"] or length(fragment) == 1


@inline
def _left_out(known: Knowledge, work: Workspace, fragments: Fragments, index: int, best: Reading) -> Reading:
    """Leave out an unknown word, and its neighbour too if that may be a piece of it that spells something harmless."""
    this, prices = fragments[index], known.prices
    if not this["sound"] and this["keep"] == prices.unread:
        best = (best[0], ROOT, best[2])
    if index + 1 < len(fragments):
        other = fragments[index + 1]
        total = prices.unread + 2 * NAT + work.after[other["end"]] + prices.rebate
        pieces = other["way"] == this["way"] and (_doubtful(this) or _doubtful(other))
        if pieces and other["end"] - this["start"] <= _LONGEST_PAIR + 3 and total < best[0]:
            best = (total, ROOT, other["end"])
    return best


@inline
def _joined(known: Knowledge, work: Workspace, fragments: Fragments, last: int, best: Reading) -> Reading:
    """Pieces that spell a word exactly are the common case, and need no search."""
    nodes, node, gaps = known.nodes, fragments[last]["node"], 0
    while node != NOWHERE and last + 1 < len(fragments) and fragments[last + 1]["way"] != FIXED:
        last += 1
        start, end = fragments[last]["start"], fragments[last]["end"]
        for at in range(fragments[last - 1]["end"], start):
            gaps += work.gaps[at]
        node = walk(nodes, node, work.seen, start, end)
        if node != NOWHERE and nodes[node]["cost"] < IMPOSSIBLE:
            total = gaps + nodes[node]["cost"] + work.after[end]
            if total < best[0]:
                best = (total, node, end)
    return best


@inline
def _reach(fragments: Fragments, first: int) -> int:
    """The last fragment that may belong to a misspelt word starting at `first`."""
    last, letters = first, length(fragments[first])
    while last + 1 < len(fragments):
        this, following = fragments[last], fragments[last + 1]
        letters += length(following)
        if _doubtful(this) and _doubtful(following):
            belongs = letters <= (LONGEST_WORD if length(following) == 1 else _LONGEST_PAIR)
        else:
            # A valid word is a piece of another only if it is short, and its neighbour is no word.
            valid, other = (following, this) if _doubtful(this) else (this, following)
            belongs = length(valid) <= 2 and not other["sound"] and letters <= _LONGEST_PAIR
        if not belongs or following["way"] == FIXED or following["end"] - fragments[first]["start"] > _WIDEST:
            break
        last += 1
    return last


@tight_kernel
def _split(known: Knowledge, work: Workspace, start: int, end: int) -> int:
    """The cost of reading a fragment as valid words, of two letters or more, written together."""
    nodes, prices = known.nodes, known.prices
    work.split_cost[end] = -prices.joined
    for first in range(end - 1, start - 1, -1):
        work.split_cost[first], node = NEVER, ROOT
        for at in range(first, end):
            node = child(nodes, node, work.seen[at])
            if node == NOWHERE:
                break
            total = nodes[node]["cost"] - prices.rebate + prices.joined + work.split_cost[at + 1]
            if at > first and nodes[node]["standing"] and total < work.split_cost[first]:
                work.split_cost[first], work.split_end[first] = total, at + 1
    return int(work.split_cost[start])
