"""Words whose writer put stars for some letters, such as ح**ر. Nobody does that to a harmless word."""

import re
from collections.abc import Iterator

from ghirbal.text.restoration.changes import Change
from ghirbal.text.restoration.lexicon import Lexicon
from ghirbal.text.restoration.lines import Lines
from ghirbal.text.restoration.rude import rude_words_like
from ghirbal.text.restoration.trie import LONGEST_WORD

_LETTER = "[ء-يگچپڤ]"
_MASKS = "*#@$%×•∗✱＊"
_AS_STARS = str.maketrans(dict.fromkeys(_MASKS, "*"))
_FROM_FIRST_STAR = re.compile(rf"[{_MASKS}](?<={_LETTER}.)(?:{_LETTER}|[{_MASKS}])*")
_HEAD = re.compile(f"{_LETTER}+")


def starred_words(texts: Lines) -> Iterator[tuple[int, str]]:
    """Where each starts, and its letters and stars."""
    for at, found in texts.matches(_FROM_FIRST_STAR):
        head = _HEAD.match(found.string[max(found.start() - LONGEST_WORD, 0) : found.start()][::-1])
        if head and len(head[0]) + len(found[0]) <= LONGEST_WORD:
            yield at - len(head[0]), (head[0][::-1] + found[0]).translate(_AS_STARS)


def uncensored(start: int, starred: str, lexicon: Lexicon) -> Change | None:
    """The likeliest rude word that fits. Stars at a word's end may mark a footnote, so that reading is a guess."""
    if starred.endswith("*") and not starred.endswith("**"):
        return None
    if not (words := rude_words_like(starred)):
        return None
    word = max(words, key=lexicon.chance)
    return Change(
        start, start + len(starred), word, starred[-1] != "*" and ("**" in starred or len(word) == len(starred))
    )
