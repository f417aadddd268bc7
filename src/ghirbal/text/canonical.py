"""The plain characters that each character stands for."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.text import script
from ghirbal.text.characters import DIGIT, EMOJI, MARK, kinds
from ghirbal.text.packed import CodePoints, encode

# Presentation forms, full-width and circled letters, and mathematical alphabets.
_STYLED_BLOCKS = (
    (0x24B6, 0x24EA),
    (0xFB00, 0xFB07),
    (0xFB50, 0xFE00),
    (0xFE70, 0xFF5F),
    (0x1D400, 0x1D800),
    (0x1EE00, 0x1EF00),
)
LENGTH_BITS = 5


class PlainForms(NamedTuple):
    """`places[c]` is 0 for a plain character, else its form's start in `characters`, shifted, plus its length."""

    places: NDArray[np.int32]
    characters: CodePoints


def _letter_folds() -> dict[int, str]:
    lookalikes = {
        lookalike: script.FOLDS.get(letter, letter)
        for letter, lookalikes in script.LOOKALIKES.items()
        for lookalike in lookalikes
    }
    return {ord(variant): letter for variant, letter in (lookalikes | script.FOLDS | {"ٸ": "ي"}).items()}


def _plain_forms() -> Iterator[tuple[int, str]]:
    folds, kind = _letter_folds(), kinds()
    yield from folds.items()
    for code in np.flatnonzero(kind == DIGIT).tolist()[10:]:
        if (digit := unicodedata.digit(chr(code), None)) is not None:
            yield code, str(digit)
    for start, end in _STYLED_BLOCKS:
        for code in range(start, end):
            plain = unicodedata.normalize("NFKC", chr(code))
            if plain != chr(code) and kind[code] not in (MARK, EMOJI):
                yield code, "".join(c for c in plain if kind[ord(c)] != MARK).translate(folds)


@cache
def plain_forms() -> PlainForms:
    places, pool = np.zeros(0x110000, np.int32), " "
    for code, plain in _plain_forms():
        places[code] = len(pool) << LENGTH_BITS | len(plain)
        pool += plain
    return PlainForms(places, encode(pool))
