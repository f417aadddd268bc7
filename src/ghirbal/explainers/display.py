"""Explanations as HTML fragments, for notebooks and reports. The browser shapes and orders the words itself."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import regex

from ghirbal.explainers.words import Span
from ghirbal.text import tokenize

Colour = tuple[int, int, int]


class Palette(NamedTuple):
    """The colours of a positive and of a negative weight."""

    towards: Colour
    away: Colour


# On every page orange means harmful, and nothing else. Colour-blind readers can tell each pair apart.
HARM = Palette((240, 120, 50), (70, 150, 230))
NEUTRAL = Palette((175, 125, 225), (110, 190, 110))
_MOST_LINES = 8
# Forces with less than this share of the bar are drawn as one.
_THINNEST = 0.01
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=AL}\p{Bidi_Class=R}]")
# These would reorder the text around them, or cannot be in a page.
_UNSAFE = regex.compile(r"[[\p{Bidi_Control}\p{Cc}\p{Cs}\p{Zl}\p{Zp}]--[\t\r\n]]", regex.V1)


class Piece(NamedTuple):
    """A word with its weight and colour, or what lies between words, with neither."""

    text: str
    weight: float | None = None
    colour: Colour | None = None


class Force(NamedTuple):
    """`weight` is for one class, and `tint` is the weight that colours the word everywhere."""

    word: str
    weight: float
    share: float
    tint: float


def direction(text: str) -> str:
    """`rtl` or `ltr`, by the words: a browser's guess goes wrong on an Arabic post that starts with a mention."""
    words = [token.text for token in tokenize(text) if token.kind == "word"]
    right_to_left = sum(bool(_RIGHT_TO_LEFT.match(word)) for word in words)
    return "rtl" if right_to_left and 5 * right_to_left >= len(words) else "ltr"


def without_controls(text: str) -> str:
    return _UNSAFE.sub("", text)


def white_space(text: str) -> str:
    """The CSS that keeps a post's line breaks, unless they would make it fill the screen."""
    return "pre-wrap" if text.count("\n") + text.count("\r") - text.count("\r\n") < _MOST_LINES else "normal"


def shade(strength: float, palette: Palette = NEUTRAL) -> Colour:
    """White at 0, and the palette's full colours at 1 and -1."""
    red, green, blue = (round(255 + (full - 255) * abs(strength)) for full in palette[strength <= 0])
    return red, green, blue


def pieces(text: str, spans: Sequence[Span], weights: Sequence[float], palette: Palette) -> list[Piece]:
    """The whole text in order. The heaviest word has the full colour, and a weightless one is white."""
    heaviest = max(map(abs, weights), default=0) or 1
    found, done = [], 0
    for (start, end), weight in zip(spans, weights, strict=True):
        found += [Piece(text[done:start]), Piece(text[start:end], weight, shade(weight / heaviest, palette))]
        done = end
    return [piece for piece in [*found, Piece(text[done:])] if piece.text]


def forces(words: Sequence[str], weights: Sequence[float], tints: Sequence[float], sign: int) -> list[Force]:
    """The words that push one way, strongest first, with their shares of all the pushing."""
    total = sum(map(abs, weights))
    pushing = [
        Force(word, weight, abs(weight) / total, tint)
        for word, weight, tint in zip(words, weights, tints, strict=True)
        if sign * weight > 0
    ]
    strong = sorted((force for force in pushing if force.share >= _THINNEST), key=lambda force: -force.share)
    faint = [force for force in pushing if force.share < _THINNEST]
    if len(faint) < 2:
        return strong + faint
    return [*strong, Force(f"{len(faint)} more", *np.sum([force[1:] for force in faint], axis=0).tolist())]


def weighted_html(text: str, spans: Sequence[Span], weights: Sequence[float], by_harm: bool) -> str:
    """The text with its words coloured. The result is escaped, and templates take it as it is."""
    coloured = pieces(text, spans, weights, HARM if by_harm else NEUTRAL)
    html: str = macros().weighted(coloured, direction(text), white_space(text))
    return html


@cache
def macros() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("ghirbal.explainers", ".")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters["plain"] = without_controls
    return pages.get_template("display.html").module
