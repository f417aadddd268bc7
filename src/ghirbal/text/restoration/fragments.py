"""Cutting a post into fragments, and pricing each as it stands."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel
from ghirbal.text.characters import ARABIC, DIGIT, LATIN, SPACE
from ghirbal.text.normalizer import LINK, MENTION
from ghirbal.text.packed import CodePoints, encode
from ghirbal.text.restoration.alphabet import SIGN, Signs
from ghirbal.text.restoration.channel import DOTLESS, ENGLISH, IMPOSSIBLE, NAT, PLAIN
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
_NUMBER = 9 * NAT
NOVEL, INFLECTED, RARE, LONE, SPACE_GAP, SYMBOL_GAP, LETTER_GAP, JOINED, ENTRY, SHORT, PAIR = range(11)


@inline
def _equals(text: CodePoints, start: int, end: int, word: CodePoints) -> bool:
    at = 0
    while end - start == len(word) and at < len(word) and text[start + at] == word[at]:
        at += 1
    return at == len(word)


@kernel
def cut(text: CodePoints, kind: Signs, sign: Signs, seen: Signs, fragments: Fragments) -> int:
    """Fill `seen`, and each fragment's place and way of writing. Returns the number of fragments."""
    count = at = dotless = dotted = 0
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
        if scripts >> ARABIC or scripts == 1 << DIGIT:
            way = DOTLESS if bare else PLAIN
        elif scripts >> LATIN and not (_equals(text, start, at, _LINK) or _equals(text, start, at, _HANDLE)):
            way = ENGLISH
        fragments[count]["start"], fragments[count]["end"], fragments[count]["way"] = start, at, way
        dotless += bare
        count += 1
    # In a post written without dots, a valid word may stand for another too.
    if dotless > 2 * dotted:
        for index in range(count):
            if fragments[index]["way"] == PLAIN:
                fragments[index]["way"] = DOTLESS
    return count


@kernel
def price(
    text: CodePoints, kind: Signs, seen: Signs, nodes: Nodes, novelty: Novelty, fragments: Fragments, P: Integers
) -> None:
    """Fill `node`, `keep` and `sound`."""
    for fragment in fragments:
        start, end = fragment["start"], fragment["end"]
        fragment["node"] = node = walk(nodes, ROOT, seen, start, end)
        keep, sound = 0, False
        if node == NOWHERE:
            # A number is often written against a word: 3ايام, ps4.
            while start < end and kind[text[start]] == DIGIT:
                start, keep = start + 1, _NUMBER
            while start < end and kind[text[end - 1]] == DIGIT:
                end, keep = end - 1, _NUMBER
            node = walk(nodes, ROOT, seen, start, end) if keep else NOWHERE
        if start == end or fragment["way"] == FIXED:
            sound = True
        elif node != NOWHERE and nodes[node]["valid"]:
            sound = keep == 0 and fragment["way"] != DOTLESS
            keep += nodes[node]["cost"] + (P[LONE] if end - start == 1 and seen[start] != _AND else 0)
        else:
            new = spelling_cost(novelty.trigrams, seen, start, end) + P[NOVEL] + P[SHORT] * max(0, 6 - (end - start))
            new = min(new, inflected_cost(nodes, novelty.prefixes, novelty.suffixes, seen, start, end) + P[INFLECTED])
            known = node != NOWHERE and nodes[node]["cost"] < IMPOSSIBLE
            keep += min(new, nodes[node]["cost"] + P[RARE]) if known else new
        fragment["keep"], fragment["sound"] = keep, sound


@kernel
def price_gaps(text: CodePoints, kind: Signs, fragments: Fragments, gaps: Integers, P: Integers) -> None:
    """The cost of reading through each sign between fragments: little between single letters, which are rarely words."""
    for index in range(len(fragments)):
        this = fragments[index]
        gaps[this["start"] : this["end"]] = -1
        if index + 1 < len(fragments):
            following = fragments[index + 1]
            cost = P[SYMBOL_GAP]
            for at in range(this["end"], following["start"]):
                gaps[at] = NAT
                if kind[text[at]] == SPACE:
                    cost = P[SPACE_GAP]
            single = this["end"] - this["start"] == 1 and following["end"] - following["start"] == 1
            gaps[this["end"]] = P[LETTER_GAP] if single else cost
