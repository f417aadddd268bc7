"""The profile step that restores disguised words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from ghirbal.jit import tight_kernel
from ghirbal.text.characters import has_arabic, kinds
from ghirbal.text.packed import CodePoints, Offsets, Packed
from ghirbal.text.restoration.alphabet import signs
from ghirbal.text.restoration.channel import Channel, disguise_costs
from ghirbal.text.restoration.counts import count_words, shipped_counts
from ghirbal.text.restoration.decoder import find_changes
from ghirbal.text.restoration.lexicon import Lexicon, Nats
from ghirbal.text.restoration.novelty import novelty_of
from ghirbal.text.restoration.prices import Prices
from ghirbal.text.restoration.trie import NODE, Costs, spell
from ghirbal.text.restoration.workspace import Integers, Knowledge
from ghirbal.text.steps import KernelStep, Spans


@cache
def _shipped_lexicon() -> Lexicon:
    return Lexicon.of(shipped_counts(), {})


@dataclass(frozen=True, eq=False)
class Restore(KernelStep):
    """Runs on normalised text. Until it is fitted, it knows the shipped words alone."""

    name = "restore"
    file: ClassVar[str] = "lexicon.safetensors"

    # False if the training text was nearly all in Latin letters.
    arabic: bool = True
    prices: Prices = field(default_factory=Prices)
    disguises: Costs = field(default_factory=lambda: disguise_costs(True), repr=False)
    learned: Lexicon | None = field(default=None, repr=False)

    @property
    def lexicon(self) -> Lexicon:
        return self.learned or _shipped_lexicon()

    @cached_property
    def _knowledge(self) -> Knowledge:
        nodes, _, trigrams = self.lexicon
        return Knowledge(kinds(), signs(), nodes, novelty_of(trigrams), Channel.of(self.disguises), self.prices)

    def fit(self, texts: Sequence[str]) -> Self:
        arabic, lexicon = has_arabic(texts), Lexicon.of(shipped_counts(), count_words(texts))
        return replace(self, arabic=arabic, disguises=disguise_costs(arabic), learned=lexicon)

    def leaning(self, nats_for: Callable[[list[str]], Nats]) -> Self:
        return replace(self, learned=self.lexicon.leaning(nats_for))

    def within(self, scope: int) -> Self:
        return self if scope == self.prices.scope else replace(self, prices=self.prices._replace(scope=scope))

    def changes(self, texts: Packed) -> tuple[Integers, Packed]:
        """The start and end of each stretch of characters that is read as another word, and those words."""
        found = self._find(texts)
        return found, spell(self.lexicon.nodes, self.lexicon.parents, found[:, 2])

    def _find(self, texts: Packed) -> Integers:
        return find_changes(texts, self._knowledge)

    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        places, words = self.changes(texts)
        size = len(texts.characters) + len(words.characters) + len(places)
        restored, spans = np.empty(size, np.uint32), np.empty((size if aligned else 0, 2), np.int64)
        offsets = texts.offsets.copy()
        _rewrite(texts.characters, offsets, places, *words, restored, spans)
        return Packed(restored[: offsets[-1]], offsets), spans[: offsets[-1]]

    def save(self, folder: Path) -> dict[str, Any]:
        """The words, prices and costs are all saved, so that a later release reads posts as this one did."""
        arrays = self.lexicon._asdict() | {"nodes": self.lexicon.nodes.view(np.uint8), "disguises": self.disguises}
        save_file(arrays, folder / self.file)
        return {"arabic": self.arabic, "prices": self.prices._asdict()}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        arrays = load_file(folder / cls.file)
        lexicon = Lexicon(arrays["nodes"].view(NODE), arrays["parents"], arrays["trigrams"])
        return cls(settings["arabic"], Prices(**settings["prices"]), arrays["disguises"], lexicon)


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
