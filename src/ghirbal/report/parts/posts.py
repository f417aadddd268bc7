"""Users' posts as safe, readable HTML.

Marks go around whole words, and the names of invisible characters after them, so no tag parts two joined letters.
"""

from collections import Counter
from collections.abc import Container

import regex
from markupsafe import Markup, escape
from rapidfuzz.distance import Levenshtein, Prefix

from ghirbal.explainers.display import direction, without_controls

_SHOWN_CHARACTERS = 600
_WORD = regex.compile(r"[^ \t\r\n]+")
_ADDRESS = regex.compile(r"(?:@|https?://|www\.)[!-~]+")
# Joiners and selectors inside an emoji are part of the picture.
_INVISIBLE = regex.compile(
    r"(?=[\p{Extended_Pictographic}]|.\ufe0f\u20e3)\X(*SKIP)(*FAIL)"
    r"|[[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}\p{Zl}\p{Zp}]--[\t\r\n]]",
    regex.V1,
)
_SHORT_NAMES = {
    "\u00ad": "SHY",
    "\u034f": "CGJ",
    "\u061c": "ALM",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u2060": "WJ",
    "\ufeff": "BOM",
}


def isolated(name: object) -> Markup:
    """A class, column or file name that cannot disturb the sentence around it."""
    return Markup("<bdi>{}</bdi>").format(without_controls(str(name)))


def visible(word: str) -> Markup:
    """The word, then the name of each invisible character in it."""
    shown = escape(without_controls(word))
    if _ADDRESS.fullmatch(word):
        shown = Markup('<bdi dir="ltr">{}</bdi>').format(shown)
    for character, count in Counter(_INVISIBLE.findall(word)).items():
        name = _SHORT_NAMES.get(character, f"U+{ord(character):04X}") + (f"×{count}" if count > 1 else "")
        shown += Markup('<span class="unseen">{}</span>').format(name)
    return shown


def post(text: str) -> Markup:
    return _paragraph(_excerpt(text, 0), ())


def edited_posts(original: str, edited: str) -> tuple[Markup, Markup]:
    """Both posts, with the words that differ marked. Long posts are cut to the part where the edits begin."""
    first_edit, longest = Prefix.similarity(original, edited), max(len(original), len(edited))
    start = max(0, min(first_edit - _SHOWN_CHARACTERS // 2, longest - _SHOWN_CHARACTERS))
    original, edited = _excerpt(original, start), _excerpt(edited, start)
    changes = [step for step in Levenshtein.opcodes(*map(_WORD.findall, (original, edited))) if step.tag != "equal"]
    return (
        _paragraph(original, {word for change in changes for word in range(change.src_start, change.src_end)}),
        _paragraph(edited, {word for change in changes for word in range(change.dest_start, change.dest_end)}),
    )


def _excerpt(text: str, start: int) -> str:
    end = start + _SHOWN_CHARACTERS
    return ("… " if start else "") + text[start:end] + (" …" if end < len(text) else "")


def _paragraph(text: str, marked: Container[int]) -> Markup:
    body, end = Markup(), 0
    for number, word in enumerate(_WORD.finditer(text)):
        shown = visible(word.group())
        body += text[end : word.start()] + (Markup("<mark>{}</mark>").format(shown) if number in marked else shown)
        end = word.end()
    return Markup('<p class="post" dir="{}">{}</p>').format(direction(text), body + text[end:])
