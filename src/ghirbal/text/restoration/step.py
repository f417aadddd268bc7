"""The profile step that restores disguised words."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from ghirbal.jit import tight_kernel
from ghirbal.text.packed import CodePoints, Offsets, Packed, decode, pack
from ghirbal.text.restoration.channel import Channel, build_channel
from ghirbal.text.restoration.counts import count_words, shipped_counts
from ghirbal.text.restoration.decoder import find_changes
from ghirbal.text.restoration.lexicon import L, Lexicon, Nats
from ghirbal.text.restoration.novelty import Novelty, novelty_of
from ghirbal.text.restoration.prices import EVERYTHING, OTHER_SCRIPTS, Prices
from ghirbal.text.restoration.search import Integers
from ghirbal.text.restoration.trie import NODE, spell
from ghirbal.text.steps import Aligned, Spans, Step

CAREFUL = [Prices()]
# The shipped counts weigh a post's word 3 times; the user's own posts are closer still to what will be seen.
_OWN_WORD_WEIGHT = 4


@cache
def _shipped_lexicon() -> Lexicon:
    return Lexicon.of(shipped_counts())


@dataclass(frozen=True, eq=False)
class Restore(Step):
    """Runs on normalised text. Until it is fitted, it knows the shipped words alone."""

    name = "restore"
    file: ClassVar[str] = "lexicon.safetensors"
    # Whether most of the training text was Arabic.
    arabic: bool = True
    # Without this, only dotless posts and Latin letters are restored: for a model that reads Arabic words its own way.
    arabic_words: bool = True
    learned: Lexicon | None = field(default=None, repr=False)

    @property
    def lexicon(self) -> Lexicon:
        return self.learned or _shipped_lexicon()

    @cached_property
    def _knowledge(self) -> tuple[Novelty, Channel]:
        return novelty_of(self.lexicon.trigrams), build_channel(self.arabic)

    def fit(self, texts: Sequence[str]) -> Self:
        own, counts = count_words(texts), Counter(shipped_counts())
        counts.update({word: _OWN_WORD_WEIGHT * count for word, count in own.items()})
        latin = sum(count for word, count in own.items() if word.isascii())
        return replace(self, arabic=latin < 0.9 * own.total(), learned=Lexicon.of(counts))

    def leaning(self, nats_for: Callable[[list[str]], Nats]) -> Self:
        return replace(self, learned=self.lexicon.leaning(nats_for))

    @property
    def prices(self) -> Prices:
        return CAREFUL[0]._replace(scope=EVERYTHING if self.arabic_words else OTHER_SCRIPTS)

    def changes(self, texts: Packed, prices: Prices) -> tuple[Integers, Packed]:
        """The start and end of each stretch of characters that is read as another word, and those words."""
        found = find_changes(texts, self.lexicon.nodes, *self._knowledge, prices)
        return found, spell(self.lexicon.nodes, self.lexicon.parents, found[:, 2])

    def apply(self, texts: Packed) -> Packed:
        return self._run(texts, False)[0]

    def align(self, text: str) -> Aligned:
        restored, spans = self._run(pack([text]), True)
        return Aligned(decode(restored.characters), spans)

    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        places, words = self.changes(texts, self.prices)
        size = len(texts.characters) + len(words.characters) + len(places)
        restored, spans = np.empty(size, np.uint32), np.empty((size if aligned else 0, 2), np.int64)
        offsets = texts.offsets.copy()
        _rewrite(texts.characters, offsets, places, *words, restored, spans)
        return Packed(restored[: offsets[-1]], offsets), spans[: offsets[-1]]

    def save(self, folder: Path) -> dict[str, Any]:
        if self.learned:
            save_file(self.learned._asdict() | {"nodes": self.learned.nodes.view(np.uint8)}, folder / self.file)
        return {"arabic": self.arabic, "arabic_words": self.arabic_words, "fitted": self.learned is not None}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        if not settings["fitted"]:
            return cls(settings["arabic"], settings["arabic_words"])
        arrays = load_file(folder / cls.file)
        return cls(settings["arabic"], settings.get("arabic_words", True), Lexicon(arrays["nodes"].view(NODE), arrays["parents"], arrays["trigrams"]))


@tight_kernel
def _rewrite(
    text: CodePoints, offsets: Offsets, places: Integers, words: CodePoints, ends: Offsets, out: CodePoints, spans: Spans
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
