"""Words whose writer put stars or other signs for some letters, such as ح**ر. Nobody does that to a harmless word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ghirbal.text.restoration.changes import Change
from ghirbal.text.restoration.lexicon import Lexicon
from ghirbal.text.restoration.lines import Lines
from ghirbal.text.restoration.rude import rude_words_like
from ghirbal.text.restoration.trie import LONGEST_WORD

_LETTERS = "ء-يگچپڤ"
_MASKS = "*#@$%×•∗✱＊"
_SYMBOL = rf"(?:[^ {_LETTERS}\w\s]|_)"
# Before a letter, normalising has taken the last # for a hashtag's, and put a space for it.
_OTHER_RUN = rf"(?:{_SYMBOL}{{1,30}} ?|(?<=#) |(?<=…))(?<![^#] )[{_LETTERS}]{{1,4}}(?![\w{_MASKS}])"
_FROM_FIRST_SIGN = re.compile(
    rf"[^ {_LETTERS}a-zA-Z\n](?<=[{_LETTERS}]{_SYMBOL})(?:{_OTHER_RUN}|(?<=[{_MASKS}])[{_LETTERS}{_MASKS}]*)"
)
_HEAD, _SIGN, _STARS = re.compile(f"[{_LETTERS}]+"), re.compile(f"[^{_LETTERS}]"), re.compile(r"\*+")
_MOST_HIDDEN = 4


class Censored(NamedTuple):
    start: int
    # Its letters, with a star for each sign.
    starred: str
    # Whether all its signs are the usual ones for hidden letters. Others may be punctuation.
    masked: bool


def censored_words(texts: Lines) -> Iterator[Censored]:
    for at, found in texts.matches(_FROM_FIRST_SIGN):
        head = _HEAD.match(found.string[max(found.start() - LONGEST_WORD, 0) : found.start()][::-1])
        if head and len(head[0]) + len(found[0]) <= 2 * LONGEST_WORD:
            written = head[0][::-1] + found[0]
            yield Censored(at - len(head[0]), _SIGN.sub("*", written), set(_SIGN.findall(written)) <= set(_MASKS))


def uncensored(censored: Censored, lexicon: Lexicon) -> Change | None:
    """The likeliest rude word that fits. Stars at a word's end may mark a footnote, so that reading is a guess."""
    start, starred, masked = censored
    if starred.endswith("*") and not starred.endswith("**"):
        return None
    words, pieces = rude_words_like(starred) if masked else [], _STARS.split(starred)
    certain = bool(words) and starred[-1] != "*" and ("**" in starred or len(words[0]) == len(starred))
    # A run of any signs may hide any number of letters, unless it is punctuation between two words.
    is_run = len(pieces) == 2 and pieces[1] and ("**" in starred or not masked)
    if not words and is_run and not all(_stands_alone(piece, lexicon) for piece in pieces):
        words = [word for hidden in range(_MOST_HIDDEN) for word in rude_words_like(("*" * (hidden + 1)).join(pieces))]
    return Change(start, start + len(starred), max(words, key=lexicon.chance), certain) if words else None


def _stands_alone(piece: str, lexicon: Lexicon) -> bool:
    return piece == "و" or (len(piece) > 1 and lexicon.is_valid(piece))
