"""Cutting a post into fragments, and pricing each as it stands."""

import numpy as np

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.characters import ARABIC, DIGIT, LATIN, SPACE
from ghirbal.text.normalizer import LINK, MENTION
from ghirbal.text.packed import CodePoints, encode
from ghirbal.text.restoration.alphabet import SIGN, Signs
from ghirbal.text.restoration.channel import DOTLESS, ENGLISH, PLAIN
from ghirbal.text.restoration.novelty import inflected_cost, spelling_cost
from ghirbal.text.restoration.prices import ARABIC_WORDS, EVERYTHING, IMPOSSIBLE, NAT, NEVER, OTHER_SCRIPTS
from ghirbal.text.restoration.trie import NOWHERE, ROOT, walk
from ghirbal.text.restoration.workspace import COVER, FIXED, Fragments, Knowledge, Workspace

_LINK, _HANDLE = encode(LINK), encode(MENTION[1:])
_FIRST_DOTLESS, _LAST_DOTLESS = SIGN["ٮ"], SIGN["ٯ"]
_DOTTED = np.isin(np.arange(256), [SIGN[letter] for letter in "بتثجخذزشضظغفق"])
_ONE_LETTER_WORDS = (SIGN["و"], SIGN["a"], SIGN["i"])
_APOSTROPHE = SIGN["'"]
_LONGEST_BROKEN_WORD = 12
_NUMBER = 4 * NAT


@inline
def length(fragment: np.void) -> int:
    return fragment["end"] - fragment["start"]  # type: ignore[no-any-return]


@tight_kernel
def _equals(text: CodePoints, word: CodePoints) -> bool:
    at = 0
    while len(text) == len(word) and at < len(word) and text[at] == word[at]:
        at += 1
    return at == len(word)


@tight_kernel
def _within_word(text: CodePoints, kind: Signs, start: int, at: int) -> bool:
    """Whether a sign stands between Arabic letters, in a run short enough to be one word."""
    if at == start or kind[text[at]] == SPACE or kind[text[at - 1]] != ARABIC:
        return False
    end = at + 1
    while end < len(text) and kind[text[end]] == ARABIC and end - start <= _LONGEST_BROKEN_WORD:
        end += 1
    return at + 1 < end <= start + _LONGEST_BROKEN_WORD


@inline
def _way(text: CodePoints, kinds_seen: int, bare: bool, scope: int) -> int:
    if text[0] == COVER:
        return FIXED
    if kinds_seen >> ARABIC or (len(text) == 1 and (kinds_seen == 1 << DIGIT or scope == ARABIC_WORDS)):
        return DOTLESS if bare and scope == EVERYTHING else PLAIN
    if kinds_seen >> LATIN and scope != ARABIC_WORDS and not (_equals(text, _LINK) or _equals(text, _HANDLE)):
        return ENGLISH
    return FIXED


@tight_kernel
def cut(text: CodePoints, known: Knowledge, work: Workspace) -> int:
    """Fill `seen`, and each fragment's place and way of writing. Returns how many there are; 0 if none may change."""
    kind, scope, seen, fragments = known.kind, known.prices.scope, work.seen, work.fragments
    count = at = dotless = dotted = open_to_change = 0
    while at < len(text):
        start, kinds_seen, bare = at, 0, False
        while at < len(text):
            seen[at] = known.sign[text[at]]
            if kind[text[at]] < DIGIT and not (scope == ARABIC_WORDS and _within_word(text, kind, start, at)):
                break
            kinds_seen |= 1 << kind[text[at]]
            bare |= _FIRST_DOTLESS <= seen[at] <= _LAST_DOTLESS
            dotted += _DOTTED[seen[at]]
            at += 1
        if at > start:
            this = fragments[count]
            this["start"], this["end"], this["way"] = start, at, _way(text[start:at], kinds_seen, bare, scope)
            dotless += bare
            count += 1
        at += 1
    # In a post written without dots, a valid word may stand for another too.
    undotted = dotless > 2 * dotted and scope != ARABIC_WORDS
    for index in range(count):
        if fragments[index]["way"] == PLAIN:
            fragments[index]["way"] = DOTLESS if undotted else FIXED if scope == OTHER_SCRIPTS else PLAIN
        open_to_change += fragments[index]["way"] != FIXED
    return count if open_to_change else 0


@tight_kernel
def _new_word_cost(known: Knowledge, seen: Signs, start: int, end: int) -> int:
    # Most short words are in the lexicon already, so a new one is less likely than its letters suggest.
    novel = spelling_cost(known.novelty.trigrams, seen, start, end) + NAT * max(0, 6 - (end - start))
    inflected = inflected_cost(known.nodes, known.novelty.prefixes, known.novelty.suffixes, seen, start, end)
    return min(novel + known.prices.novel, inflected + known.prices.inflected)


@tight_kernel
def price(text: CodePoints, known: Knowledge, work: Workspace, fragments: Fragments) -> None:
    """Fill each fragment's `node`, `keep` and `sound`."""
    kind, nodes, prices, seen = known.kind, known.nodes, known.prices, work.seen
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
        listed = nodes[node]["cost"] - prices.rebate if node != NOWHERE and nodes[node]["cost"] < IMPOSSIBLE else NEVER
        if start == end:
            this["keep"] = number
        elif listed < NEVER and nodes[node]["standing"]:
            code = this["way"] == ENGLISH and length(this) <= 2
            this["sound"] = (number == 0 or code) and this["way"] != DOTLESS
            lone = end - start == 1 and seen[start] not in _ONE_LETTER_WORDS
            this["keep"] = number + listed + (prices.lone if lone else 0)
        else:
            unlisted = prices.unread if prices.unread else _new_word_cost(known, seen, start, end)
            this["sound"], this["keep"] = False, number + min(unlisted, listed + prices.rare)


@tight_kernel
def price_gaps(text: CodePoints, known: Knowledge, work: Workspace, fragments: Fragments) -> None:
    """Fill `gaps`, and clear `after`."""
    kind, prices = known.kind, known.prices
    for at in range(len(text)):
        work.gaps[at], work.after[at + 1] = -1 if kind[text[at]] >= DIGIT else NAT // 4, NEVER
    for index in range(1, len(fragments)):
        before, this = fragments[index - 1], fragments[index]
        cost = prices.symbol_gap
        for at in range(before["end"], this["start"]):
            if kind[text[at]] == SPACE:
                cost = prices.space_gap
        english = before["way"] == ENGLISH and this["way"] == ENGLISH
        if english and _APOSTROPHE in (work.seen[before["end"]], work.seen[max(before["start"] - 1, 0)]):
            cost = IMPOSSIBLE
        elif length(before) == 1 and length(this) == 1:
            cost = prices.letter_gap + (2 * NAT if english else 0)
        elif english and cost == prices.space_gap and (before["sound"] or this["sound"]):
            cost += 2 * prices.valid_gap
        elif before["sound"] and this["sound"] and min(length(before), length(this)) > 1:
            cost += prices.valid_gap
        work.gaps[before["end"]] = cost
