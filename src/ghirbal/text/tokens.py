"""The one tokenizer: words and emoji, with their places in the raw text."""

from typing import NamedTuple

import regex

from ghirbal.errors import InputError
from ghirbal.text.characters import EMOJI_CLASS, MARK_CLASS

_LETTER = rf"[[\p{{L}}\p{{Nd}}]--{MARK_CLASS}--{EMOJI_CLASS}]"
_TOKEN = regex.compile(
    rf"""
    (?P<link>(?i:https?://|www\.)[!-~]+)
    | (?P<mention>(?<![A-Za-z0-9])@[A-Za-z0-9_]+(?:\.[A-Za-z0-9_]+)*)
    | (?P<emoji>(?={EMOJI_CLASS}|[0-9\#*]\ufe0f?\u20e3)\X)
    | (?P<word>{_LETTER}(?:[{_LETTER}[\p{{M}}--\u20e3]{MARK_CLASS}]|(?<=\p{{Latin}})['’](?=\p{{Latin}}))*)
    """,
    regex.V1 | regex.VERBOSE,
)


class Token(NamedTuple):
    """`text` is `raw[start:end]`; `kind` is `word`, `emoji`, `link` or `mention`."""

    text: str
    start: int
    end: int
    kind: str


def tokenize(text: str) -> list[Token]:
    """Words, emoji, links and mentions, with their places. Diacritics and invisible marks stay inside their word.

    Args:
        text: One text.
    """
    if not isinstance(text, str):
        raise InputError(f"tokenize takes one text, not a {type(text).__name__}. For a list, call it on each text.")
    return [Token(found.group(), *found.span(), found.lastgroup or "") for found in _TOKEN.finditer(text)]
