"""Stretches of text that are read as other words, and putting those words in their places."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ghirbal.jit import tight_kernel
from ghirbal.text.packed import CodePoints, Offsets, Packed, gather, pack
from ghirbal.text.restoration.workspace import Integers
from ghirbal.text.steps import Mask, Spans


class Change(NamedTuple):
    start: int
    end: int
    word: str
    # None leaves it to `certainty.is_certain`.
    certain: bool | None = None


class Changes(NamedTuple):
    """In the order of the text. An empty word leaves its stretch out."""

    # Rows of start, end, and 1 for certain, 0 for a guess or -1 for not yet judged.
    places: Integers
    words: Packed

    def take(self, rows: Offsets) -> Changes:
        return Changes(self.places[rows], self.words.take(rows))

    def each(self, texts: Packed, chosen: Mask) -> Iterator[tuple[int, str, str]]:
        """The row, written text and word of each chosen change."""
        if len(rows := np.flatnonzero(chosen)) == 0:
            return iter(())
        written = gather(texts.characters, self.places[rows, 0], self.places[rows, 1]).texts()
        return zip(rows.tolist(), written, self.words.take(rows).texts(), strict=True)

    def amended(self, removed: Sequence[int], added: Sequence[Change]) -> Changes:
        if not (removed or added):
            return self
        rows = [(start, end, -1 if certain is None else certain) for start, end, _, certain in added]
        kept = self.take(np.delete(np.arange(len(self.places)), np.array(removed, np.int64))) if removed else self
        return kept.merged(Changes(np.array(rows, np.int64).reshape(-1, 3), pack([change.word for change in added])))

    def merged(self, other: Changes) -> Changes:
        """With changes at other places."""
        if len(other.places) == 0:
            return self
        places, (characters, offsets), new = np.concatenate([self.places, other.places]), self.words, other.words
        words = Packed(np.append(characters, new.characters), np.append(offsets, new.offsets[1:] + offsets[-1]))
        return Changes(places, words).take(places[:, 0].argsort())

    def made_in(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        size = len(texts.characters) + len(self.words.characters) + len(self.places)
        restored, spans = np.empty(size, np.uint32), np.empty((size if aligned else 0, 2), np.int64)
        offsets = texts.offsets.copy()
        _rewrite(texts.characters, offsets, self.places, *self.words, restored, spans)
        return Packed(restored[: offsets[-1]], offsets), spans[: offsets[-1]]


NO_CHANGES = Changes(np.empty((0, 3), np.int64), pack([]))


@tight_kernel
def _rewrite(
    text: CodePoints,
    offsets: Offsets,
    places: Integers,
    words: CodePoints,
    ends: Offsets,
    out: CodePoints,
    spans: Spans,
) -> None:
    """Put each word in its place, with a space between words that were written together. Updates `offsets`."""
    size = at = change = 0
    for post in range(1, len(offsets)):
        while at < offsets[post]:
            written, stop = size, at + 1
            if change < len(places) and places[change, 0] == at:
                stop = places[change, 1]
                for letter in range(ends[change], ends[change + 1]):
                    out[size] = words[letter]
                    size += 1
                change += 1
                if change < len(places) and places[change, 0] == stop < offsets[post]:
                    out[size] = ord(" ")
                    size += 1
            else:
                out[size] = text[at]
                size += 1
            for place in range(written, min(size, len(spans))):
                spans[place, 0], spans[place, 1] = at, stop
            at = stop
        offsets[post] = size
