"""The step that removes cosmetic differences between spellings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ghirbal.jit import inline, kernel, wide
from ghirbal.text.canonical import LENGTH_BITS, plain_forms
from ghirbal.text.characters import ARABIC, DIGIT, EMOJI, LATIN, MARK, SPACE, kinds, lower
from ghirbal.text.markup import rendered, rendered_aligned
from ghirbal.text.packed import CodePoints, Offsets, Packed, encode
from ghirbal.text.steps import Aligned, KernelStep, Spans

LINK, MENTION = "URL", "@USER"

_LINK, _MENTION = encode(LINK), encode(MENTION)
# Links are found after repeats are cut, when www has become ww.
_HTTP, _HTTPS, _WWW = encode("http://"), encode("https://"), encode("ww.")
_BLANK, _HASH, _AT, _UNDERSCORE, _DOT, _H, _W = map(ord, " #@_.hw")
# A dotless tooth stands for five letters, so a row of them is no elongation.
_TOOTH = ord("ٮ")
_JOINER, _EMOJI_STYLE, _KEYCAP = 0x200D, 0xFE0F, 0x20E3


@dataclass(frozen=True)
class Normalize(KernelStep):
    """Drop marks, fold letter variants and digits, cut elongation, and tidy links, mentions and hashtags."""

    name = "normalize"
    # Joiners build emoji such as 👨‍👩‍👧. They are invisible too, so a defended model drops them, and with them all
    # other markup that a site renders away.
    emoji_joiners: bool = True

    def apply(self, texts: Packed) -> Packed:
        return super().apply(texts if self.emoji_joiners else rendered(texts))

    def align(self, text: str) -> Aligned:
        if self.emoji_joiners:
            return super().align(text)
        shown = rendered_aligned(text)
        return shown.then(super().align(shown.text), len(text))

    def align_all(self, texts: Packed) -> tuple[Spans, Offsets]:
        """The spans that `align` gives for each text, one text after another, and where each text's begin."""
        shown = texts if self.emoji_joiners else rendered(texts)
        (_, offsets), spans = self._run(shown, True)
        sizes = np.diff(offsets)
        starts, ends = np.repeat(shown.offsets[:-1], sizes), np.repeat(shown.offsets[1:], sizes)
        spans = np.minimum(spans, ends[:, None]) - starts[:, None]
        for row, (text, seen) in enumerate(
            zip(texts.texts(), shown.texts(), strict=True) if shown is not texts else ()
        ):
            if text != seen:
                spans[offsets[row] : offsets[row + 1]] = self.align(text).spans
        return spans, offsets

    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        kind, forms = kinds(), plain_forms()
        size = _plain_size(texts.characters, forms.places)
        plain, sources = np.empty(size, np.uint32), np.empty(size + 1, np.int64)
        offsets = texts.offsets.copy()
        _make_plain(texts.characters, offsets, kind, *forms, self.emoji_joiners, plain, sources)
        # At worst, each two-character mention becomes five characters.
        tidy, spans = np.empty(3 * size, np.uint32), np.empty((3 * size if aligned else 0, 2), np.int64)
        sources[offsets[-1]] = len(texts.characters)
        _tidy(plain, offsets, kind, tidy, spans)
        return Packed(tidy[: offsets[-1]], offsets), source_spans(spans[: offsets[-1]], sources)


def source_spans(spans: Spans, sources: Offsets) -> Spans:
    """A character reaches to the next one's source, so that it takes in the marks and repeats that followed it."""
    starts = sources[spans[:, 0]]
    return np.stack([starts, np.maximum(sources[spans[:, 1]], starts + 1)], axis=1) if len(spans) else spans


@kernel
def _plain_size(characters: CodePoints, places: NDArray[np.int32]) -> int:
    size = len(characters)
    for character in characters:
        if character >= 0xFB00:
            size += places[character] & ((1 << LENGTH_BITS) - 1)
    return size


@inline
def builds_emoji(mark: int, before: int, after: int, kind: NDArray[np.uint8]) -> bool:
    if mark == _JOINER:
        return bool((kind[before] == EMOJI or before == _EMOJI_STYLE) and kind[after] == EMOJI)
    if mark == _EMOJI_STYLE:
        return bool(kind[before] == EMOJI or (after == _KEYCAP and kind[before] in (0, DIGIT)))
    return bool(0xE0020 <= mark <= 0xE007F and (before == 0x1F3F4 or 0xE0020 <= before < 0xE007F))


@kernel
def _make_plain(
    characters: CodePoints,
    offsets: Offsets,
    kind: NDArray[np.uint8],
    places: NDArray[np.int32],
    forms: CodePoints,
    emoji_joiners: bool,
    plain: CodePoints,
    sources: Offsets,
) -> None:
    """Write each character's plain form, and no more than two of a letter in a row. Updates `offsets`.

    A third Arabic letter shows the second to be elongation too, unless the word is nothing else (هههه).
    """
    size = start = 0
    for text in range(1, len(offsets)):
        first, end = size, offsets[text]
        last, run = _BLANK, 0
        for at in range(start, end):
            character = wide(characters[at])
            if kind[character] == MARK:
                after = wide(characters[at + 1]) if at + 1 < end else _BLANK
                if not (emoji_joiners and builds_emoji(character, last, after, kind)):
                    continue
            place = places[character]
            for part in range(place & ((1 << LENGTH_BITS) - 1) if place else 1):
                letter = wide(forms[(place >> LENGTH_BITS) + part]) if place else character
                if letter == last:
                    run += 1
                    if run > 2 and kind[letter] >= LATIN and letter != _TOOTH:
                        continue
                else:
                    if run > 2:
                        size = _end_elongation(plain, first, size, kind[letter] == ARABIC, kind)
                    last, run = letter, 1
                plain[size], sources[size] = letter, at
                size += 1
        if run > 2:
            size = _end_elongation(plain, first, size, False, kind)
        start, offsets[text] = end, size


@inline
def _end_elongation(plain: CodePoints, first: int, size: int, word_goes_on: bool, kind: NDArray[np.uint8]) -> int:
    if size == first or kind[plain[size - 1]] != ARABIC or plain[size - 1] == _TOOTH:
        return size
    return size - 1 if word_goes_on or (size - 2 > first and kind[plain[size - 3]] == ARABIC) else size


@inline
def in_handle(character: int) -> bool:
    return 97 <= lower(character) <= 122 or 48 <= character <= 57 or character == _UNDERSCORE


@inline
def _handle_end(text: CodePoints, at: int, end: int) -> int:
    while at < end and (in_handle(text[at]) or (text[at] == _DOT and at + 1 < end and in_handle(text[at + 1]))):
        at += 1
    return at


@kernel
def link_end(text: CodePoints, at: int, end: int) -> int:
    """Where the link that starts here ends; `at` if there is none."""
    for prefix in (_HTTP, _HTTPS, _WWW):
        stop = at
        while stop < end and stop - at < len(prefix) and lower(text[stop]) == prefix[stop - at]:
            stop += 1
        if stop - at == len(prefix) and stop < end and in_handle(text[stop]):
            while stop < end and _BLANK < text[stop] < 127:
                stop += 1
            return stop
    return at


@kernel
def _tidy(plain: CodePoints, offsets: Offsets, kind: NDArray[np.uint8], tidy: CodePoints, spans: Spans) -> None:
    """Put placeholders for links and mentions, open hashtags and squeeze spaces. Updates `offsets`."""
    size = at = 0
    for text in range(1, len(offsets)):
        first, end = size, offsets[text]
        last, in_hashtag = _BLANK, False
        while at < end:
            character, stop, written = wide(plain[at]), at + 1, size
            after = wide(plain[stop]) if stop < end else _BLANK
            if character == _AT and in_handle(after) and not in_handle(last):
                stop = _handle_end(plain, stop, end)
                size = _append(tidy, size, _MENTION)
            elif lower(character) in (_H, _W) and not in_handle(last) and link_end(plain, at, end) > at:
                stop = link_end(plain, at, end)
                size = _append(tidy, size, _LINK)
            else:
                opens_hashtag = character == _HASH and kind[after] >= DIGIT
                in_hashtag = opens_hashtag or (in_hashtag and kind[character] != SPACE)
                blank = kind[character] == SPACE or opens_hashtag or (in_hashtag and character == _UNDERSCORE)
                if not (blank and last == _BLANK):
                    tidy[size] = _BLANK if blank else character
                    size += 1
            if size > written:
                last = wide(tidy[size - 1])
                for place in range(written, min(size, len(spans))):
                    spans[place, 0], spans[place, 1] = at, stop
            at = stop
        if size > first and last == _BLANK:
            size -= 1
        offsets[text] = size


@inline
def _append(out: CodePoints, size: int, characters: CodePoints) -> int:
    for place in range(len(characters)):
        out[size + place] = characters[place]
    return size + len(characters)
