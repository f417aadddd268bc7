"""The cheapest word that some signs could be a disguise of: branch and bound over the lexicon's tree."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.restoration.alphabet import FIRST_DIALECT, IS_DIGIT, NOTHING, Signs
from ghirbal.text.restoration.channel import PLAIN, Channel
from ghirbal.text.restoration.prices import IMPOSSIBLE, NAT, Prices
from ghirbal.text.restoration.trie import NOWHERE, ROOT, Nodes, child, count_bits

Integers = NDArray[np.int64]

NEVER = 1 << 50
# A fixed cap on the work for one word keeps the time for a post linear in its length.
_MOST_STEPS = 4000
STACK_SIZE = 8192
_ONE = np.uint64(1)


@inline
def _push(stack: Integers, size: int, node: int, at: int, cost: int) -> int:
    stack[size, 0], stack[size, 1], stack[size, 2] = node, at, cost
    return size + 1


@inline
def _plus(cost: int, price: int, prices: Prices) -> int:
    return cost + price + prices.steepness * max(0, cost + price - max(cost, prices.knee))


@tight_kernel
def best_reading(
    nodes: Nodes,
    channel: Channel,
    prices: Prices,
    way: int,
    seen: Signs,
    gaps: Integers,
    after: Integers,
    start: int,
    end: int,
    bound: int,
    floor: Integers,
    stack: Integers,
) -> tuple[int, int, int]:
    """The total cost, node and end of the best word from `start`; NOWHERE if none costs under `bound`.

    `gaps[i]` is the cost of passing over sign `i` between fragments, or -1 inside one. `after[i]` is the cost of the
    rest of the post if a word ends at `i`, or NEVER if none may.
    """
    floor[end] = after[end]
    for at in range(end - 1, start - 1, -1):
        # Inside a fragment, half of a digraph or a repeat may cost less than the sign would alone.
        least = min(channel.least[way, seen[at]], gaps[at] if gaps[at] >= 0 else NAT // 8)
        floor[at] = min(after[at] if at > start else NEVER, floor[at + 1] + least)
    found, found_end = NOWHERE, start
    plain_letters = FIRST_DIALECT if way == PLAIN else 0
    size = _push(stack, 0, ROOT, start, 0)
    for _ in range(_MOST_STEPS):
        if size == 0:
            break
        size -= 1
        node, at, cost = stack[size, 0], stack[size, 1], stack[size, 2]
        room = bound - cost - floor[at] - nodes[node]["best"]
        if room <= 0 or size > STACK_SIZE - 256:
            continue
        if at > start and nodes[node]["cost"] < IMPOSSIBLE and cost + nodes[node]["cost"] + after[at] < bound:
            bound, found, found_end = cost + nodes[node]["cost"] + after[at], node, at
        if at < end:
            skip = gaps[at] if gaps[at] >= 0 else channel.skips[way, seen[at]]
            # A number at the edge of a word is content, and is never dropped.
            if IS_DIGIT[seen[at]] and (node == ROOT or after[at + 1] < NEVER or at + 1 == end or gaps[at + 1] >= 0):
                skip = IMPOSSIBLE
            if at > start and gaps[at] < 0 and seen[at] == seen[at - 1] and not IS_DIGIT[seen[at]]:
                skip = min(skip, channel.repeat)
            if skip < IMPOSSIBLE and _plus(cost, skip, prices) - cost < room + floor[at] - floor[at + 1]:
                size = _push(stack, size, node, at + 1, _plus(cost, skip, prices))
        if at + 1 < end and channel.swaps[way] < IMPOSSIBLE and _plus(cost, channel.swaps[way], prices) - cost < room:
            swapped = child(nodes, node, seen[at + 1])
            swapped = child(nodes, swapped, seen[at]) if swapped != NOWHERE else NOWHERE
            if swapped != NOWHERE:
                size = _push(stack, size, swapped, at + 2, _plus(cost, channel.swaps[way], prices))
        # The next letter is written as no sign, as two, or as one; the last pushed is tried first.
        for width in (0, 2, 1):
            if at + width > end:
                continue
            sign = NOTHING if width == 0 else seen[at] if width == 1 else channel.digraphs[seen[at], seen[at + 1]]
            if (width == 2 and sign == 0) or (width == 0 and _plus(cost, channel.least[way, sign], prices) - cost >= room):
                continue
            children, allowed = nodes[node]["children"], bound - cost - floor[at + width]
            letters, most = children & channel.letters[way, sign], allowed - nodes[node]["best"]
            if width == 1 and sign < plain_letters and most <= _plus(cost, channel.repeat, prices) - cost:
                letters &= _ONE << np.uint64(sign)
            while letters:
                below = (letters - _ONE) & ~letters
                letters &= letters - _ONE
                price = _plus(cost, channel.costs[way, sign, count_bits(below)], prices) - cost
                if price < most:
                    next_node = nodes[node]["first"] + count_bits(children & below)
                    spare = allowed - price - nodes[next_node]["best"]
                    if spare <= 0:
                        continue
                    # With nothing to spare for another edit, the next letter must follow as it is written.
                    ahead = at + width
                    strict = ahead < end and seen[ahead] < plain_letters and after[ahead] == NEVER
                    strict = strict and spare <= _plus(cost + price, channel.repeat, prices) - cost - price
                    if not strict or nodes[next_node]["children"] >> np.uint64(seen[ahead]) & _ONE:
                        size = _push(stack, size, next_node, at + width, cost + price)
    return bound, found, found_end
