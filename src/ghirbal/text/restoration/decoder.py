"""The likeliest reading of a whole post: which fragments to keep, respell, join or split."""

from typing import NamedTuple

import numpy as np

from ghirbal.jit import inline, kernel
from ghirbal.text.characters import DIGIT, kinds, lower
from ghirbal.text.packed import CodePoints, Offsets, Packed
from ghirbal.text.restoration.alphabet import Signs, signs
from ghirbal.text.restoration.channel import ARABIZI, DOTLESS, ENGLISH, IMPOSSIBLE, NAT, Channel
from ghirbal.text.restoration.fragments import ENTRY, FIXED, FRAGMENT, JOINED, PAIR, Fragments, cut, price, price_gaps
from ghirbal.text.restoration.novelty import Novelty
from ghirbal.text.restoration.search import NEVER, STACK_SIZE, Integers, best_reading
from ghirbal.text.restoration.trie import LONGEST_WORD, NOWHERE, ROOT, Nodes, child, walk

# NOVEL, INFLECTED, RARE, LONE, SPACE_GAP, SYMBOL_GAP, LETTER_GAP, JOINED, ENTRY, SHORT, PAIR
P = (np.array([2, 1, 0, 2, 6, 4, 1, 7, 8, 1, 1]) * NAT).astype(np.int64)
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


def find_changes(texts: Packed, nodes: Nodes, novelty: Novelty, channel: Channel) -> Integers:
    """Rows of start, end and node: the characters from start to end read as that word."""
    size = int(np.diff(texts.offsets).max(initial=0)) + 1
    workspace = Workspace(
        np.empty(size, np.uint8),
        *np.empty((5, size), np.int64),
        np.empty(size // 2 + 1, FRAGMENT),
        np.empty((STACK_SIZE, 3), np.int64),
    )
    changes = np.empty((len(texts.characters), 3), np.int64)
    return changes[: _decode_posts(*texts, kinds(), signs(), nodes, novelty, channel, workspace, changes, P)]


@kernel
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
    P: Integers,
) -> int:
    count = np.int64(0)
    for post in range(len(offsets) - 1):
        text = characters[offsets[post] : offsets[post + 1]]
        fragments = work.fragments[: cut(text, kind, sign, work.seen, work.fragments)]
        work.after[: len(text) + 1] = NEVER
        price(text, kind, work.seen, nodes, novelty, fragments, P)
        price_gaps(text, kind, fragments, work.gaps, P)
        _mark_arabizi(text, kind, nodes, channel, fragments, work, P)
        _choose_readings(nodes, channel, fragments, work, P)
        count = _list_changes(nodes, fragments, work, offsets[post], changes, count)
    return count


@inline
def _read(nodes: Nodes, channel: Channel, way: int, start: int, end: int, bound: int, work: Workspace) -> tuple[int, int, int]:
    return best_reading(nodes, channel, way, work.seen, work.gaps, work.after, start, end, bound, work.floor, work.stack)


@kernel
def _mark_arabizi(
    text: CodePoints, kind: Signs, nodes: Nodes, channel: Channel, fragments: Fragments, work: Workspace, P: Integers
) -> None:
    """Latin letters are Arabizi where a word, or its whole run of words, reads much better as Arabic."""
    first = evidence = 0
    for index in range(len(fragments) + 1):
        if index < len(fragments) and fragments[index]["way"] == ENGLISH:
            this = fragments[index]
            start, end = this["start"], this["end"]
            work.after[end] = 0
            gain = this["keep"] - _read(nodes, channel, np.int64(ARABIZI), start, end, this["keep"] + 4 * NAT, work)[0]
            digits = 0
            for at in range(start, end):
                digits += kind[text[at]] == DIGIT
            if end - start < 3:
                gain = min(gain, 3 * NAT)
            elif digits == 1 or digits < (end - start) // 2 + 1 and digits > 0:
                gain += 4 * NAT
            elif lower(text[start]) != text[start] and lower(text[end - 1]) == text[end - 1]:
                gain -= 5 * NAT
            this["total"] = gain
            evidence += gain
        elif index == len(fragments) or fragments[index]["way"] != FIXED:
            for member in range(first, index):
                this = fragments[member]
                if this["way"] == ENGLISH and max(evidence, this["total"] - 2 * NAT) > P[ENTRY]:
                    this["way"], this["sound"], this["node"] = ARABIZI, False, NOWHERE
                    this["keep"] += 8 * NAT
            first, evidence = index + 1, 0


@inline
def _length(fragment: np.void) -> int:
    return int(fragment["end"] - fragment["start"])


@inline
def _doubtful(fragment: np.void) -> bool:
    return not fragment["sound"] or _length(fragment) == 1


@inline
def _reach(fragments: Fragments, first: int, P: Integers) -> int:
    """The last fragment that may belong to a disguised word starting at `first`."""
    last, letters = first, _length(fragments[first])
    while last + 1 < len(fragments):
        this, following = fragments[last], fragments[last + 1]
        letters += _length(following)
        pieces = _doubtful(this) + _doubtful(following)
        single = _length(following) == 1
        if pieces == 0 or following["way"] == FIXED or following["end"] - fragments[first]["start"] > _WIDEST:
            break
        if letters > (LONGEST_WORD if single and pieces == 2 else P[PAIR]):
            break
        last += 1
    return last


@kernel
def _choose_readings(nodes: Nodes, channel: Channel, fragments: Fragments, work: Workspace, P: Integers) -> None:
    """From the last fragment to the first, find the cheapest reading of the rest of the post."""
    rest = 0
    for index in range(len(fragments) - 1, -1, -1):
        this = fragments[index]
        start, end = this["start"], this["end"]
        best, reading, stop = this["keep"] + rest, _KEPT, end
        work.after[end] = NEVER if this["sound"] else rest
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
            last = _reach(fragments, index, P)
            if (last > index or not this["sound"]) and end - start <= _WIDEST:
                best, node, node_end = _read(nodes, channel, this["way"], start, fragments[last]["end"], best, work)
                if node != NOWHERE:
                    reading, stop = _KEPT if node == this["node"] and node_end == end else node, node_end
            if not this["sound"] and this["way"] != DOTLESS and this["way"] != ARABIZI:
                total = _split(nodes, start, end, work, P) + rest
                if total < best and work.split_end[start] < end:
                    best, reading, stop = total, _SPLIT, end
        work.after[end] = rest
        this["reading"], this["stop"], rest = reading, stop, best


@inline
def _split(nodes: Nodes, start: int, end: int, work: Workspace, P: Integers) -> int:
    """The cost of reading a fragment as valid words written together."""
    work.split_cost[end] = -P[JOINED]
    for first in range(end - 1, start - 1, -1):
        work.split_cost[first], node = NEVER, ROOT
        for at in range(first, end if first == start or first > start + 1 else first):
            node = child(nodes, node, work.seen[at])
            if node == NOWHERE:
                break
            total = nodes[node]["cost"] + P[JOINED] + work.split_cost[at + 1]
            if at > first and nodes[node]["valid"] and total < work.split_cost[first]:
                work.split_cost[first], work.split_end[first] = total, at + 1
    return int(work.split_cost[start])


@kernel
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
