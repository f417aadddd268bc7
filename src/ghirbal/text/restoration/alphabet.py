"""Small numbers for the letters that words are made of, and for the signs that may be seen in their place."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import script
from ghirbal.text.characters import LETTER, SPACE, kinds
from ghirbal.text.packed import encode

Signs = NDArray[np.uint8]

ARABIC = "".join(letter for letter in script.ARABIC_LETTERS if letter not in script.FOLDS) + "".join(
    script.DIALECT_LETTERS
)
LATIN = "abcdefghijklmnopqrstuvwxyzéèêàç"
# One bit each in a 64-bit mask.
LETTERS = ARABIC + LATIN
LETTER_CODES = encode(LETTERS)
FIRST_DIALECT, FIRST_LATIN, LETTER_COUNT = len(ARABIC) - len(script.DIALECT_LETTERS), len(ARABIC), len(LETTERS)

_NAMED = LETTERS + "ٮڡٯ0123456789'$@!"
_DIGRAPHS = sorted({spelling for spellings in script.ARABIZI.values() for spelling in spellings if len(spelling) == 2})
# `~x` is any unusual letter that is drawn like x.
SIGNS = [
    *_NAMED,
    *_DIGRAPHS,
    *(f"~{letter}" for letter in LETTERS),
    "space",
    "symbol",
    "foreign",
    "nothing",
    "repeated",
    "swapped",
]
SIGN = {sign: number for number, sign in enumerate(SIGNS)}
BLANK, SYMBOL, FOREIGN, NOTHING, REPEATED, SWAPPED = range(SIGN["space"], len(SIGNS))
IS_DIGIT = np.array([sign.isdigit() for sign in SIGNS])
IS_LATIN = np.array([len(sign) == 1 and sign in LATIN for sign in SIGNS])

_ARABIC_BLOCKS = ((0x620, 0x700), (0x750, 0x780), (0x870, 0x8CA))
_LATIN_BLOCKS = ((0xC0, 0x2B0), (0x1D00, 0x1D80), (0x1E00, 0x1F00))
# Unicode names extra letters after the one they are built on, except for these.
_OTHER_ARABIC_NAMES = {
    "TTEH": "ت", "TTEHEH": "ت", "BEEH": "ب", "TEHEH": "ت", "BEHEH": "ب", "PEH": "ب", "NYEH": "ج", "DYEH": "ج",
    "TCHEH": "ج", "TCHEHEH": "ج", "DDAL": "د", "DAHAL": "ذ", "DDAHAL": "د", "DUL": "ذ", "RREH": "ر", "JEH": "ز",
    "VEH": "ف", "PEHEH": "ف", "NG": "ك", "KEHEH": "ك", "GAF": "ك", "NGOEH": "ك", "GUEH": "ك", "RNOON": "ن",
    "FARSI": "ي",
}  # fmt: skip


def _drawn_like() -> dict[str, str]:
    """Unusual letters with the letter that each is built on, from their Unicode names."""
    arabic = {unicodedata.name(letter).split()[2]: letter for letter in reversed(ARABIC)} | _OTHER_ARABIC_NAMES
    latin = {letter.upper(): letter for letter in LATIN}
    like = {}
    for blocks, bases in ((_ARABIC_BLOCKS, arabic), (_LATIN_BLOCKS, latin)):
        for code in (code for start, end in blocks for code in range(start, end)):
            if base := next((bases[word] for word in unicodedata.name(chr(code), "").split() if word in bases), None):
                like[chr(code)] = base
    return like | {glyph: letter.lower() for letter, glyphs in script.HOMOGLYPHS.items() for glyph in glyphs}


@cache
def signs() -> Signs:
    """The sign of each code point."""
    kind = kinds()
    table = np.where(kind >= LETTER, np.uint8(FOREIGN), np.uint8(SYMBOL))
    table[kind == SPACE] = BLANK
    for character, letter in _drawn_like().items():
        if kind[ord(character)] >= LETTER:
            table[ord(character)] = SIGN[f"~{letter}"]
    for character in _NAMED:
        table[[ord(character), ord(character.upper())]] = SIGN[character]
    table[ord("’")] = SIGN["'"]
    return table


@cache
def digraphs() -> Signs:
    """The sign that two signs make together, such as sh; 0 if none."""
    table = np.zeros((len(SIGNS), len(SIGNS)), np.uint8)
    for digraph in _DIGRAPHS:
        table[SIGN[digraph[0]], SIGN[digraph[1]]] = SIGN[digraph]
    return table
