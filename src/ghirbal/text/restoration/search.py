"""The cheapest word that some signs could be a disguise of: branch and bound over the lexicon's tree."""

import numpy as np

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.restoration.alphabet import FIRST_DIALECT, IS_DIGIT, IS_LATIN, NOTHING, REPEATED, SWAPPED
from ghirbal.text.restoration.channel import ARABIZI, ENGLISH, NO_LETTER, PLAIN
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT, NEVER
from ghirbal.text.restoration.trie import NOWHERE, ROOT, child, count_bits
from ghirbal.text.restoration.workspace import STACK_SIZE, Integers, Knowledge, Workspace

# The most for one word. The decoder bounds those of a whole post too.
_MOST_STEPS = 4000
_MOST_BRANCHES = 256
_LONGEST_CODE = 5
_ONE = np.uint64(1)


@inline
def _push(stack: Integers, size: int, node: int, at: int, cost: int) -> int:
    stack[size, 0], stack[size, 1], stack[size, 2] = node, at, cost
    return size + 1


@tight_kernel
def _plus(cost: int, price: int, knee: int) -> int:
    return cost + price + 2 * max(0, cost + price - max(cost, knee))


@tight_kernel
def _skip_price(known: Knowledge, work: Workspace, way: int, start: int, at: int, end: int) -> int:
    """The price of reading a sign as no letter."""
    sign = int(work.seen[at])
    if work.gaps[at] >= 0:
        return int(work.gaps[at])
    # A number or a Latin word written against an Arabic one is content, and is never dropped.
    edge = at == start or at + 1 == end or work.gaps[at - 1] >= 0 or work.gaps[at + 1] >= 0
    if edge and (IS_DIGIT[sign] or (way == PLAIN and IS_LATIN[sign])):
        return IMPOSSIBLE
    # Nor is a digit of a short code, such as h2o.
    if IS_DIGIT[sign] and way == ENGLISH and end - start <= _LONGEST_CODE:
        return IMPOSSIBLE
    if at > start and sign == work.seen[at - 1]:
        sign = REPEATED
    # A vowel that starts or ends an Arabizi word is nearly always a letter.
    return int(known.channel.costs[way, sign, NO_LETTER]) + (
        2 * NAT if edge and way == ARABIZI and sign != REPEATED else 0
    )


@tight_kernel
def best_reading(known: Knowledge, work: Workspace, way: int, start: int, end: int, bound: int) -> tuple[int, int, int]:
    """The total cost, node and end of the best word from `start`; the node is NOWHERE if none costs under `bound`."""
    nodes, channel, knee = known.nodes, known.channel, known.prices.knee
    seen, after, floor, stack = work.seen, work.after, work.floor, work.stack
    # `floor[i]` is the least that the rest of the post can cost from sign `i`.
    floor[end] = after[end]
    for at in range(end - 1, start - 1, -1):
        least = min(channel.least[way, seen[at]], work.gaps[at] if work.gaps[at] >= 0 else 1)
        floor[at] = min(after[at] if at > start else NEVER, floor[at + 1] + least)
    # No edit of an ordinary Arabic letter costs less than a repeat.
    ordinary, cheapest = FIRST_DIALECT if way == PLAIN else 0, channel.costs[way, REPEATED, NO_LETTER]
    swap = channel.costs[way, SWAPPED, NO_LETTER]
    found, found_end = NOWHERE, start
    size = _push(stack, 0, ROOT, start, 0)
    for _ in range(min(_MOST_STEPS, work.steps_left[0])):
        if size == 0:
            break
        work.steps_left[0] -= 1
        size -= 1
        node, at, cost = stack[size, 0], stack[size, 1], stack[size, 2]
        here = nodes[node]
        most = bound - here["best"]
        if cost + floor[at] >= most or size > STACK_SIZE - _MOST_BRANCHES:
            continue
        if at > start and here["cost"] < IMPOSSIBLE and cost + here["cost"] + after[at] < bound:
            bound, found, found_end = cost + here["cost"] + after[at], node, at
        if at < end and seen[at] < ordinary and _plus(cost, cheapest, knee) + floor[at + 1] >= most:
            following = child(nodes, node, seen[at])
            if following != NOWHERE:
                size = _push(stack, size, following, at + 1, cost)
            continue
        skip = _skip_price(known, work, way, start, at, end) if at < end else IMPOSSIBLE
        if skip < IMPOSSIBLE and _plus(cost, skip, knee) + floor[at + 1] < most:
            size = _push(stack, size, node, at + 1, _plus(cost, skip, knee))
        if at + 1 < end and swap < IMPOSSIBLE and _plus(cost, swap, knee) + floor[at + 2] < most:
            swapped = child(nodes, node, seen[at + 1])
            if swapped != NOWHERE:
                swapped = child(nodes, swapped, seen[at])
            if swapped != NOWHERE:
                size = _push(stack, size, swapped, at + 2, _plus(cost, swap, knee))
        # The next letter is written as no sign, as two, or as one; the last pushed is tried first.
        for width in (0, 2, 1):
            ahead = at + width
            if ahead > end:
                continue
            sign = NOTHING if width == 0 else seen[at] if width == 1 else channel.digraphs[seen[at], seen[at + 1]]
            if (width == 2 and sign == 0) or _plus(cost, channel.least[way, sign], knee) + floor[ahead] >= most:
                continue
            letters = here["children"] & channel.letters[way, sign]
            must_follow = ahead < end and seen[ahead] < ordinary and after[ahead] == NEVER
            while letters:
                below = (letters - _ONE) & ~letters
                letters &= letters - _ONE
                total = _plus(cost, channel.costs[way, sign, count_bits(below)], knee)
                if total + floor[ahead] >= most:
                    continue
                following = here["first"] + count_bits(here["children"] & below)
                # Unless the next sign continues a word as it is, there must be room for one more edit.
                stuck = must_follow and not nodes[following]["children"] >> np.uint64(seen[ahead]) & _ONE
                if (_plus(total, cheapest, knee) if stuck else total) + floor[ahead] + nodes[following]["best"] < bound:
                    size = _push(stack, size, following, ahead, total)
    return bound, found, found_end
