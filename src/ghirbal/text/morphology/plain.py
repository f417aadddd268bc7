"""The step that gives characters their plain forms and, unlike `Normalize`, leaves hamza, ة and ى alone."""

import unicodedata
from dataclasses import dataclass

import regex

from ghirbal.text import script
from ghirbal.text.morphology.words import WordStep

_LETTER_OF = {ord(other): letter for letter, others in reversed(script.LOOKALIKES.items()) for other in others}


@dataclass(frozen=True)
class Plain(WordStep):
    """Presentation forms, Persian and Urdu lookalikes, and a hamza that is written as a mark."""

    name = "plain-letters"
    pattern = regex.compile(
        rf"[اوي][\u0653-\u0655]|[\ufb50-\ufdff\ufe80-\ufefc\uff01-\uff5e{''.join(map(chr, _LETTER_OF))}]"
    )

    def rewrite(self, word: str) -> str:
        return unicodedata.normalize("NFKC", word).translate(_LETTER_OF)


@dataclass(frozen=True)
class Digits(WordStep):
    name = "digits"
    pattern = regex.compile(r"[\p{Nd}--0-9]", regex.V1)

    def rewrite(self, word: str) -> str:
        return str(unicodedata.digit(word, 0))
