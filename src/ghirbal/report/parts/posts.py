"""Users' posts as safe, readable HTML.

Marks go around whole words, and the names of invisible characters after them, so no tag parts two joined letters.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import regex
from markupsafe import Markup, escape
from rapidfuzz.distance import Indel, Prefix

from ghirbal.explainers.display import direction, white_space, without_controls

_SHOWN_CHARACTERS = 600
# In a longer post, this much of the text on each side of an edit is shown.
_CONTEXT = 60
_SHOWN_EDITS = 40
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
    return _paragraph(text, _words(_excerpt(text)))


def edited_post(original: str, edited: str) -> Markup:
    """The post once: each changed word is struck out, and followed by what it became."""
    stretches = list(_stretches(original, edited))
    left_out = sum(was != now for was, now in stretches[2 * _SHOWN_EDITS :])
    parts = []
    for place, (was, now) in enumerate(stretches[: 2 * _SHOWN_EDITS]):
        if was != now:
            parts.append(_change(was, now))
        elif len(original) > _SHOWN_CHARACTERS:
            parts.append(_words(_context(was, after_edit=place > 0, before_edit=place < len(stretches) - 1)))
        else:
            parts.append(_words(was))
    if left_out:
        parts.append(Markup('<span class="unseen">and {} more edits</span>').format(f"{left_out:,}"))
    return _paragraph(original, Markup(" ").join(parts))


def _stretches(original: str, edited: str) -> Iterator[tuple[str, str]]:
    """The two texts in matching parts of whole words, which are by turns the same and different."""
    old, new = _WORD.findall(original), _WORD.findall(edited)
    for _, run in groupby(Indel.opcodes(old, new), key=lambda step: step.tag == "equal"):
        steps = list(run)
        first, last = steps[0], steps[-1]
        yield " ".join(old[first.src_start : last.src_end]), " ".join(new[first.dest_start : last.dest_end])


def _change(was: str, now: str) -> Markup:
    start = Prefix.similarity(was, now) - _CONTEXT if max(len(was), len(now)) > _SHOWN_CHARACTERS else 0
    shown = {tag: _words(_excerpt(text, max(0, start))) for tag, text in (("del", was), ("mark", now)) if text}
    return Markup(" ").join(Markup("<{0}>{1}</{0}>").format(tag, words) for tag, words in shown.items())


def _context(text: str, *, after_edit: bool, before_edit: bool) -> str:
    if len(text) <= 2 * _CONTEXT:
        return text
    opening, ending = text[:_CONTEXT].rpartition(" ")[0], text[-_CONTEXT:].partition(" ")[2]
    return f"{opening if after_edit else ''} … {ending if before_edit else ''}".strip()


def _excerpt(text: str, start: int = 0) -> str:
    end = start + _SHOWN_CHARACTERS
    return ("… " if start else "") + text[start:end] + (" …" if end < len(text) else "")


def _words(text: str) -> Markup:
    return Markup(_WORD.sub(lambda word: str(visible(word.group())), text))


def _paragraph(text: str, body: Markup) -> Markup:
    paragraph = Markup('<p class="post" dir="{}" style="white-space:{}">{}</p>')
    return paragraph.format(direction(text), white_space(body), body)
