"""Cutting a post into fragments, and pricing each as it stands."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.characters import ARABIC, DIGIT, LATIN, SPACE
from ghirbal.text.normalizer import LINK, MENTION
from ghirbal.text.packed import CodePoints, encode
from ghirbal.text.restoration.alphabet import SIGN, Signs
from ghirbal.text.restoration.channel import DOTLESS, ENGLISH, PLAIN
from ghirbal.text.restoration.prices import ARABIC_WORDS, EVERYTHING, IMPOSSIBLE, NAT, OTHER_SCRIPTS, Prices
from ghirbal.text.restoration.novelty import Novelty, inflected_cost, spelling_cost
from ghirbal.text.restoration.search import Integers
from ghirbal.text.restoration.trie import NOWHERE, ROOT, Nodes, walk

# `node` is where its letters lead in the lexicon, `keep` the cost of leaving it as it is, and a `sound` fragment is
# never changed on its own. `total`, `reading` and `stop` are filled when the post is decoded.
FRAGMENT = np.dtype([(field, "i8") for field in "start end way node keep sound total reading stop".split()])  # noqa: SIM905
Fragments = NDArray[np.void]

# The way of links, mentions and other scripts, which are never touched.
FIXED = -1

_LINK, _HANDLE = encode(LINK), encode(MENTION[1:])
_FIRST_DOTLESS, _LAST_DOTLESS = SIGN["ٮ"], SIGN["ٯ"]
_DOTTED = np.isin(np.arange(256), [SIGN[letter] for letter in "بتثجخذزشضظغفق"])
_AND = SIGN["و"]
_NUMBER = 4 * NAT


@inline
def _equals(text: CodePoints, start: int, end: int, word: CodePoints) -> bool:
    at = 0
    while end - start == len(word) and at < len(word) and text[start + at] == word[at]:
        at += 1
    return at == len(word)


@inline
def length(fragment: np.void) -> int:
    return fragment["end"] - fragment["start"]  # type: ignore[no-any-return]


@tight_kernel
def cut(text: CodePoints, kind: Signs, sign: Signs, scope: int, seen: Signs, fragments: Fragments) -> int:
    """Fill `seen`, and each fragment's place and way of writing. Returns how many there are; 0 if none may change."""
    count = at = dotless = dotted = open_to_change = 0
    while at < len(text):
        start, scripts, bare = at, 0, False
        while at < len(text) and kind[text[at]] >= DIGIT:
            seen[at] = sign[text[at]]
            scripts |= 1 << kind[text[at]]
            bare |= _FIRST_DOTLESS <= seen[at] <= _LAST_DOTLESS
            dotted += _DOTTED[seen[at]]
            at += 1
        if at == start:
            seen[at] = sign[text[at]]
            at += 1
            continue
        way = FIXED
        if scripts >> ARABIC or (at - start == 1 and (scripts == 1 << DIGIT or scope == ARABIC_WORDS)):
            way = DOTLESS if bare and scope == EVERYTHING else PLAIN
        elif scripts >> LATIN and scope != ARABIC_WORDS:
            way = FIXED if _equals(text, start, at, _LINK) or _equals(text, start, at, _HANDLE) else ENGLISH
        fragments[count]["start"], fragments[count]["end"], fragments[count]["way"] = start, at, way
        dotless += bare
        count += 1
    # In a post written without dots, a valid word may stand for another too.
    undotted = dotless > 2 * dotted and scope != ARABIC_WORDS
    for index in range(count):
        if fragments[index]["way"] == PLAIN:
            fragments[index]["way"] = DOTLESS if undotted else FIXED if scope == OTHER_SCRIPTS else PLAIN
        open_to_change += fragments[index]["way"] != FIXED
    return count if open_to_change else 0


@tight_kernel
def price(
    text: CodePoints, kind: Signs, seen: Signs, nodes: Nodes, novelty: Novelty, prices: Prices, fragments: Fragments
) -> None:
    """Fill `node`, `keep` and `sound`."""
    for index in range(len(fragments)):
        this = fragments[index]
        this["node"], this["keep"], this["sound"] = NOWHERE, 0, True
        if this["way"] == FIXED:
            continue
        start, end, number = this["start"], this["end"], 0
        this["node"] = node = walk(nodes, ROOT, seen, start, end)
        if node == NOWHERE and not (prices.unread and end - start > 1):
            # A number is often written against a word: 3ايام, ps4.
            while start < end and kind[text[start]] == DIGIT:
                start, number = start + 1, _NUMBER
            while start < end and kind[text[end - 1]] == DIGIT:
                end, number = end - 1, _NUMBER
            node = walk(nodes, ROOT, seen, start, end) if number else NOWHERE
        known = node != NOWHERE and nodes[node]["cost"] < IMPOSSIBLE
        if start == end:
            keep = 0
        elif known and nodes[node]["valid"]:
            this["sound"] = number == 0 and this["way"] != DOTLESS
            keep = nodes[node]["cost"] - prices.rebate + (prices.lone if end - start == 1 and seen[start] != _AND else 0)
        else:
            this["sound"], keep = False, prices.unread
            if not prices.unread:
                novel = spelling_cost(novelty.trigrams, seen, start, end) + prices.short * max(0, 6 - (end - start))
                inflected = inflected_cost(nodes, novelty.prefixes, novelty.suffixes, seen, start, end)
                keep = min(novel + prices.novel, inflected + prices.inflected)
            if known:
                keep = min(keep, nodes[node]["cost"] - prices.rebate + prices.rare)
        this["keep"] = keep + number


@tight_kernel
def price_gaps(text: CodePoints, kind: Signs, prices: Prices, fragments: Fragments, gaps: Integers) -> None:
    """The cost of reading through each sign between fragments, and -1 for the signs inside them."""
    for at in range(len(text)):
        gaps[at] = -1 if kind[text[at]] >= DIGIT else NAT // 2
    for index in range(1, len(fragments)):
        before, this = fragments[index - 1], fragments[index]
        cost = prices.symbol_gap
        for at in range(before["end"], this["start"]):
            if kind[text[at]] == SPACE:
                cost = prices.space_gap
        if length(before) == 1 and length(this) == 1:
            cost = prices.letter_gap
        elif before["sound"] and this["sound"] and length(before) > 1 and length(this) > 1:
            cost += prices.valid_gap
        if prices.unread and cost < prices.space_gap and before["sound"] and this["sound"] and before["way"] == this["way"]:
            # A sign inside a word is as doubtful as an unknown word, even if both sides happen to be words.
            this["keep"] += prices.unread
        gaps[before["end"]] = cost
