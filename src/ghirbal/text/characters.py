"""The kind of every Unicode character, as one table that kernels and the tokenizer share."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex
from numpy.typing import NDArray

from ghirbal.jit import inline
from ghirbal.text.packed import encode

# Kinds from DIGIT up are the ones that words are made of.
SYMBOL, SPACE, MARK, EMOJI, DIGIT, LETTER, LATIN, ARABIC = range(8)

# What draws nothing of its own: diacritics, tatweel, format and control characters.
MARK_CLASS = (
    r"[\p{Default_Ignorable_Code_Point}\p{Cf}\u0640\u06e5\u06e6\ufbb2-\ufbc2\ufe70-\ufe7f\ufc5e-\ufc63\ufcf2-\ufcf4"
    r"[\p{Cc}--\s][\p{M}&&[\p{Inherited}\p{Arabic}\p{Hebrew}\p{Syriac}\p{Cyrillic}]]]"
)
EMOJI_CLASS = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u20e3]"

# Later rows win.
_CLASSES = (
    (LETTER, r"[\p{L}\p{M}]"),
    (LATIN, r"[\p{L}&&\p{Latin}]"),
    (ARABIC, r"[\p{L}&&\p{Arabic}]"),
    (DIGIT, r"\p{Nd}"),
    (MARK, MARK_CLASS),
    (EMOJI, EMOJI_CLASS),
    (SPACE, r"[\s\x1c-\x1f\u2800]"),
)
_FIRST_TWO_PLANES = 0x20000


@cache
def kinds() -> NDArray[np.uint8]:
    """The kind of each code point."""
    table = np.full(0x110000, SYMBOL, np.uint8)
    characters = np.arange(_FIRST_TWO_PLANES, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    for kind, pattern in _CLASSES:
        for run in regex.finditer(pattern + "+", characters, regex.V1):
            table[run.start() : run.end()] = kind
    table[_FIRST_TWO_PLANES:0x40000] = LETTER
    table[0xE0000:0xE1000] = MARK
    return table


def has_arabic(texts: Sequence[str]) -> bool:
    """Whether at least a tenth of the letters are Arabic, judging by a thousand texts spread through the list."""
    counts = np.bincount(kinds()[encode("".join(texts[:: len(texts) // 1000 + 1]))], minlength=ARABIC + 1)
    return bool(10 * counts[ARABIC] >= counts[LETTER:].sum())


@inline
def lower(character: int) -> int:
    """Lower case for ASCII and Latin-1."""
    capital = 65 <= character <= 90 or (0xC0 <= character <= 0xDE and character != 0xD7)
    return character + 32 if capital else character
