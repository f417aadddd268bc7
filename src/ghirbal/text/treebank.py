"""The step that cleans posts for word vectors, and puts one space between their tokens."""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, tight_kernel
from ghirbal.text.characters import DIGIT, EMOJI, LATIN, LETTER, MARK, SPACE, kinds, lower
from ghirbal.text.normalizer import builds_emoji, in_handle, link_end, source_spans
from ghirbal.text.packed import CodePoints, Offsets, Packed, encode
from ghirbal.text.steps import KernelStep, Spans

Kinds = NDArray[np.uint8]

_BLANK, _AT, _PLUS, _UNDERSCORE, _H, _W = map(ord, " @+_hw")
_INSIDE_NUMBERS = tuple(map(ord, ".,:\u066b\u066c"))
_INSIDE_LATIN_WORDS = tuple(map(ord, "-'’"))
_JOINER, _EMOJI_STYLE, _KEYCAP = 0x200D, 0xFE0F, 0x20E3
# Decomposed text writes these letters as another letter and a mark. Each row is the letter, the mark and the whole.
_COMPOSED = tuple(tuple(map(ord, unicodedata.normalize("NFD", whole) + whole)) for whole in "آأإؤئ")


@dataclass(frozen=True)
class Treebank(KernelStep):
    """Drop marks, cut repeats, and split numbers, emoji and punctuation from words."""

    name = "treebank"
    link: str
    mention: str
    # How many are left of a character that stands three times or more. Numbers are left whole.
    repeats: int
    # Each character of `fold` becomes the one at the same place in `into`.
    fold: str = ""
    into: str = ""

    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        size, offsets = len(texts.characters), texts.offsets.copy()
        plain, sources = np.empty(size, np.uint32), np.empty(size + 1, np.int64)
        _drop_marks(texts.characters, offsets, kinds(), _folding(self.fold, self.into), plain, sources)
        sources[offsets[-1]] = size
        # Each character may gain a space, and the shortest mention has two characters.
        room = size * max(2, (max(len(self.link), len(self.mention)) + 2) // 2)
        out, spans = np.empty(room, np.uint32), np.empty((room if aligned else 0, 2), np.int64)
        _split(plain, offsets, kinds(), encode(self.link), encode(self.mention), self.repeats, out, spans)
        return Packed(out[: offsets[-1]], offsets), source_spans(spans[: offsets[-1]], sources)


@cache
def _folding(fold: str, into: str) -> CodePoints:
    table = np.arange(len(kinds()), dtype=np.uint32)
    table[encode(fold)] = encode(into)
    return table


@tight_kernel
def _drop_marks(
    text: CodePoints, offsets: Offsets, kind: Kinds, folding: CodePoints, plain: CodePoints, sources: Offsets
) -> None:
    size = start = 0
    for post in range(1, len(offsets)):
        end, last = offsets[post], _BLANK
        for at in range(start, end):
            character = text[at]
            if kind[character] == MARK:
                for letter, mark, whole in _COMPOSED:
                    if last == letter and character == mark:
                        plain[size - 1] = folding[whole]
                after = text[at + 1] if at + 1 < end else _BLANK
                if not builds_emoji(character, last, after, kind):
                    continue
            plain[size], sources[size], last = folding[character], at, character
            size += 1
        start, offsets[post] = end, size


@tight_kernel
def _split(
    text: CodePoints,
    offsets: Offsets,
    kind: Kinds,
    link: CodePoints,
    mention: CodePoints,
    repeats: int,
    out: CodePoints,
    spans: Spans,
) -> None:
    size = stop = 0
    for post in range(1, len(offsets)):
        start, end, first, previous = stop, offsets[post], size, size
        while stop < end:
            at, token, character = stop, size, text[stop]
            stop += 1
            if kind[character] == SPACE:
                continue
            free = at == start or not in_handle(text[at - 1])
            if free and lower(character) in (_H, _W) and _address_end(text, at, end) > at:
                stop, size = _address_end(text, at, end), _write(link, 0, len(link), out, size)
            elif free and character == _AT and stop < end and in_handle(text[stop]):
                while stop < end and in_handle(text[stop]):
                    stop += 1
                size = _write(mention, 0, len(mention), out, size)
            elif kind[character] == EMOJI or (stop < end and text[stop] in (_EMOJI_STYLE, _KEYCAP)):
                stop = _emoji_end(text, at, end, kind)
                size = (
                    token if _repeats_token(text, at, stop, out, previous, size) else _write(text, at, stop, out, size)
                )
            else:
                stop = _token_end(text, at, end, kind)
                size = _write_cut(text, at, stop, kind, repeats, out, size)
            if size > token:
                out[size], size, previous = _BLANK, size + 1, token
                for place in range(token, min(size, len(spans))):
                    spans[place, 0], spans[place, 1] = at, stop
        size -= size > first
        offsets[post] = size


@tight_kernel
def _address_end(text: CodePoints, at: int, end: int) -> int:
    # The normaliser looks for links after it has cut www to ww.
    start = at + 1 if lower(text[at]) == _W else at
    stop = link_end(text, start, end)
    return stop if stop > start else at


@tight_kernel
def _emoji_end(text: CodePoints, at: int, end: int, kind: Kinds) -> int:
    stop = at + 1
    if stop < end and min(text[at], text[stop]) >= 0x1F1E6 and max(text[at], text[stop]) <= 0x1F1FF:
        return stop + 1  # A flag.
    while stop < end and (
        kind[text[stop]] == MARK
        or text[stop - 1] == _JOINER
        or text[stop] == _KEYCAP
        or 0x1F3FB <= text[stop] <= 0x1F3FF
    ):
        stop += 1
    return stop


@inline
def _token_end(text: CodePoints, at: int, end: int, kind: Kinds) -> int:
    """The end of a word, a number, or a symbol with its repeats."""
    stop = at + 1
    if kind[text[at]] >= LETTER:
        while stop < end and (kind[text[stop]] >= LETTER or _continues_word(text, stop, end, kind)):
            stop += 1
    elif kind[text[at]] == DIGIT:
        while stop < end and (
            kind[text[stop]] == DIGIT
            or (text[stop] in _INSIDE_NUMBERS and stop + 1 < end and kind[text[stop + 1]] == DIGIT)
        ):
            stop += 1
    elif at + 2 < end and text[at] == text[at + 1] == text[at + 2]:
        while stop < end and text[stop] == text[at]:
            stop += 1
    return stop


@inline
def _continues_word(text: CodePoints, at: int, end: int, kind: Kinds) -> bool:
    """Whether a symbol belongs to the word before it, as in a hashtag, e-mail, don't, A+ and C++."""
    before, after = kind[text[at - 1]], kind[text[at + 1]] if at + 1 < end else SPACE
    if text[at] == _PLUS:
        return bool((before == LATIN or text[at - 1] == _PLUS) and after < DIGIT)
    if text[at] == _UNDERSCORE:
        return bool(after >= LETTER)
    return bool(before == LATIN and after == LATIN and text[at] in _INSIDE_LATIN_WORDS)


@tight_kernel
def _repeats_token(text: CodePoints, at: int, stop: int, out: CodePoints, previous: int, size: int) -> bool:
    same = size - 1 - previous == stop - at
    for place in range(stop - at):
        same = same and out[previous + place] == text[at + place]
    return same


@tight_kernel
def _write(text: CodePoints, at: int, stop: int, out: CodePoints, size: int) -> int:
    for place in range(at, stop):
        out[size + place - at] = text[place]
    return size + stop - at


@inline
def _write_cut(text: CodePoints, at: int, stop: int, kind: Kinds, repeats: int, out: CodePoints, size: int) -> int:
    run = 0
    for place in range(at, stop):
        run = run + 1 if place > at and text[place] == text[place - 1] and kind[text[place]] != DIGIT else 1
        if run < 3:
            out[size] = text[place]
            size += 1
        elif run == 3:
            size -= 2 - repeats
    return size
