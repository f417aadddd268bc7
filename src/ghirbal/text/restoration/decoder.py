"""The likeliest reading of a whole post: which fragments to keep, respell, join or split."""

from typing import NamedTuple

import numpy as np

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.characters import DIGIT, kinds, lower
from ghirbal.text.packed import CodePoints, Offsets, Packed
from ghirbal.text.restoration.alphabet import Signs, signs
from ghirbal.text.restoration.channel import ARABIZI, DOTLESS, ENGLISH, PLAIN, Channel
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT, Prices
from ghirbal.text.restoration.fragments import FIXED, FRAGMENT, Fragments, cut, length, price, price_gaps
from ghirbal.text.restoration.novelty import Novelty
from ghirbal.text.restoration.search import NEVER, STACK_SIZE, Integers, best_reading
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE, ROOT, Nodes, child, walk

# Two pieces of a misspelt word are sought only if they are this short together.
_LONGEST_PAIR = 8
_KEPT, _SPLIT = -1, -2
# A word with a sign or two between each of its letters.
_WIDEST = 3 * LONGEST_WORD


class Workspace(NamedTuple):
    """Arrays with a place for each character of the longest post."""

    seen: Signs
    gaps: Integers
    after: Integers
    floor: Integers
    split_cost: Integers
    split_end: Integers
    fragments: Fragments
    stack: Integers


def find_changes(texts: Packed, nodes: Nodes, novelty: Novelty, channel: Channel, prices: Prices) -> Integers:
    """Rows of start, end and node: the characters from start to end read as that word."""
    size = int(np.diff(texts.offsets).max(initial=0)) + 1
    workspace = Workspace(
        np.empty(size, np.uint8),
        *np.empty((5, size), np.int64),
        np.empty(size // 2 + 1, FRAGMENT),
        np.empty((STACK_SIZE, 3), np.int64),
    )
    changes = np.empty((len(texts.characters), 3), np.int64)
    return changes[: _decode_posts(*texts, kinds(), signs(), nodes, novelty, channel, workspace, changes, prices)]


@tight_kernel
def _decode_posts(
    characters: CodePoints,
    offsets: Offsets,
    kind: Signs,
    sign: Signs,
    nodes: Nodes,
    novelty: Novelty,
    channel: Channel,
    work: Workspace,
    changes: Integers,
    prices: Prices,
) -> int:
    count = np.int64(0)
    for post in range(len(offsets) - 1):
        text = characters[offsets[post] : offsets[post + 1]]
        fragments = work.fragments[: cut(text, kind, sign, prices.scope, work.seen, work.fragments)]
        if len(fragments) == 0:
            continue
        for at in range(len(text) + 1):
            work.after[at] = NEVER
        price(text, kind, work.seen, nodes, novelty, prices, fragments)
        price_gaps(text, kind, prices, fragments, work.gaps)
        _mark_arabizi(text, kind, nodes, channel, fragments, work, prices)
        _choose_readings(nodes, channel, fragments, work, prices)
        count = _list_changes(nodes, fragments, work, offsets[post], changes, count)
    return count


@inline
def _read(nodes: Nodes, channel: Channel, prices: Prices, way: int, start: int, end: int, bound: int, work: Workspace) -> tuple[int, int, int]:
    return best_reading(nodes, channel, prices, way, work.seen, work.gaps, work.after, start, end, bound, work.floor, work.stack)


@tight_kernel
def _mark_arabizi(
    text: CodePoints, kind: Signs, nodes: Nodes, channel: Channel, fragments: Fragments, work: Workspace, prices: Prices
) -> None:
    """Latin letters are Arabizi where a word, or its whole run of words, reads much better as Arabic."""
    first = evidence = 0
    for index in range(len(fragments) + 1):
        if index < len(fragments) and fragments[index]["way"] == ENGLISH:
            this = fragments[index]
            start, end = this["start"], this["end"]
            work.after[end] = 0
            gain = this["keep"] - _read(nodes, channel, prices, np.int64(ARABIZI), start, end, this["keep"] + 4 * NAT, work)[0]
            digits = 0
            for at in range(start, end):
                digits += kind[text[at]] == DIGIT
            if end - start < 3:
                gain = min(gain, 3 * NAT)
            elif digits == 1 or digits < (end - start) // 2 + 1 and digits > 0:
                gain += 4 * NAT
            elif lower(text[start]) != text[start] and lower(text[end - 1]) == text[end - 1]:
                gain = min(gain - 5 * NAT, 0) if digits == 0 else gain
            # Common English and French words speak against the whole run.
            this["total"] = gain = gain - 4 * NAT * (this["sound"] and this["keep"] < 7 * NAT)
            evidence += gain
        elif index == len(fragments) or fragments[index]["way"] != FIXED:
            for member in range(first, index):
                this = fragments[member]
                if this["way"] == ENGLISH and max(evidence, this["total"] - 2 * NAT) > prices.arabizi:
                    this["way"], this["sound"], this["node"] = ARABIZI, False, NOWHERE
                    this["keep"] += 8 * NAT
            first, evidence = index + 1, 0


@inline
def _doubtful(fragment: np.void) -> bool:
    return not fragment["sound"] or length(fragment) == 1


@inline
def _reach(fragments: Fragments, first: int) -> int:
    """The last fragment that may belong to a disguised word starting at `first`."""
    last, letters = first, length(fragments[first])
    while last + 1 < len(fragments):
        this, following = fragments[last], fragments[last + 1]
        letters += length(following)
        pieces = _doubtful(this) + _doubtful(following)
        single = length(following) == 1
        if pieces == 0 or following["way"] == FIXED or following["end"] - fragments[first]["start"] > _WIDEST:
            break
        if letters > (LONGEST_WORD if single and pieces == 2 else _LONGEST_PAIR):
            break
        # A valid word is a piece of a misspelt one only if it is short, and its neighbour is no word.
        for piece, other in ((this, following), (following, this)):
            if pieces == 1 and not _doubtful(piece) and (length(piece) > 2 or other["sound"]):
                return last
        last += 1
    return last


@tight_kernel
def _choose_readings(nodes: Nodes, channel: Channel, fragments: Fragments, work: Workspace, prices: Prices) -> None:
    """From the last fragment to the first, find the cheapest reading of the rest of the post."""
    rest = 0
    for index in range(len(fragments) - 1, -1, -1):
        this = fragments[index]
        start, end = this["start"], this["end"]
        best, reading, stop = this["keep"] + rest, _KEPT, end
        work.after[end] = NEVER if this["sound"] else rest - prices.rebate
        if prices.unread and not this["sound"] and this["keep"] == prices.unread:
            reading = ROOT
        if prices.unread and index + 1 < len(fragments) and fragments[index + 1]["end"] - start <= _LONGEST_PAIR + 1:
            # A piece of an unknown word may happen to spell a harmless one.
            following = fragments[index + 1]["end"]
            total = prices.unread + work.gaps[end] + work.after[following] + prices.rebate
            alike = this["way"] == fragments[index + 1]["way"]
            if total < best and alike and not (this["sound"] and fragments[index + 1]["sound"]):
                best, reading, stop = total, ROOT, following
        node, gap, last = this["node"], 0, index
        # Pieces that spell a word exactly are the common case, and need no search.
        while node != NOWHERE and last + 1 < len(fragments) and fragments[last + 1]["way"] != FIXED:
            last += 1
            for at in range(fragments[last - 1]["end"], fragments[last]["start"]):
                gap += work.gaps[at]
            node = walk(nodes, node, work.seen, fragments[last]["start"], fragments[last]["end"])
            if node != NOWHERE and nodes[node]["cost"] < IMPOSSIBLE:
                total = gap + nodes[node]["cost"] + work.after[fragments[last]["end"]]
                if total < best:
                    best, reading, stop = total, node, fragments[last]["end"]
        if this["way"] != FIXED:
            last = _reach(fragments, index)
            if (last > index or not this["sound"]) and end - start <= _WIDEST:
                best, node, node_end = _read(nodes, channel, prices, this["way"], start, fragments[last]["end"], best, work)
                if node != NOWHERE:
                    reading, stop = _KEPT if node == this["node"] and node_end == end else node, node_end
            if not this["sound"] and this["way"] != DOTLESS and this["way"] != ARABIZI:
                total = _split(nodes, start, end, work, prices) + rest
                if total < best and work.split_end[start] < end:
                    best, reading, stop = total, _SPLIT, end
        work.after[end] = rest - prices.rebate
        this["reading"], this["stop"], rest = reading, stop, best


@inline
def _split(nodes: Nodes, start: int, end: int, work: Workspace, prices: Prices) -> int:
    """The cost of reading a fragment as valid words written together."""
    work.split_cost[end] = -prices.joined
    for first in range(end - 1, start - 1, -1):
        work.split_cost[first], node = NEVER, ROOT
        for at in range(first, end if first == start or first > start + 1 else first):
            node = child(nodes, node, work.seen[at])
            if node == NOWHERE:
                break
            total = nodes[node]["cost"] - prices.rebate + prices.joined + work.split_cost[at + 1]
            if at > first and nodes[node]["valid"] and total < work.split_cost[first]:
                work.split_cost[first], work.split_end[first] = total, at + 1
    return int(work.split_cost[start])


@tight_kernel
def _list_changes(nodes: Nodes, fragments: Fragments, work: Workspace, offset: int, changes: Integers, count: int) -> int:
    done = 0
    for this in fragments:
        start = this["start"]
        while done <= start < this["stop"] and this["reading"] != _KEPT:
            done, node = this["stop"], this["reading"]
            if node == _SPLIT:
                done = work.split_end[start]
                node = walk(nodes, ROOT, work.seen, start, done)
            changes[count, 0], changes[count, 1], changes[count, 2] = offset + start, offset + done, node
            start, count = done, count + 1
    return count
