"""The profile step that restores disguised words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from ghirbal.text.characters import has_arabic, kinds
from ghirbal.text.packed import CodePoints, Packed, encode
from ghirbal.text.restoration.alphabet import signs
from ghirbal.text.restoration.censored import censored_words, uncensored
from ghirbal.text.restoration.certainty import is_certain, is_counted_word
from ghirbal.text.restoration.changes import NO_CHANGES, Change, Changes
from ghirbal.text.restoration.channel import Channel, disguise_costs
from ghirbal.text.restoration.counts import count_shareable_words, shipped_counts
from ghirbal.text.restoration.decoder import find_changes
from ghirbal.text.restoration.latin import from_latin, reconsidered
from ghirbal.text.restoration.lexicon import Lexicon, Nats
from ghirbal.text.restoration.lines import Lines, beyond_bound
from ghirbal.text.restoration.literals import literals
from ghirbal.text.restoration.novelty import novelty_of
from ghirbal.text.restoration.prices import ARABIC_WORDS, OTHER_SCRIPTS, Prices
from ghirbal.text.restoration.rude import is_rude
from ghirbal.text.restoration.sieve import Sieve, sieve_of
from ghirbal.text.restoration.throughout import read_throughout
from ghirbal.text.restoration.trie import NODE, ROOT, Costs, spell
from ghirbal.text.restoration.workspace import COVER, Knowledge
from ghirbal.text.steps import KernelStep, Mask, Reading, Spans, Step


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

    @cached_property
    def _sieve(self) -> Sieve:
        return sieve_of(self.lexicon.nodes, self.lexicon.parents)

    def fit(self, texts: Sequence[str]) -> Self:
        arabic, shipped = has_arabic(texts), shipped_counts()
        lexicon = Lexicon.of(shipped, count_shareable_words(texts, shipped))
        return replace(self, arabic=arabic, disguises=disguise_costs(arabic), learned=lexicon)

    def favouring(self, nats_for: Callable[[list[str]], Nats]) -> Self:
        return replace(self, learned=self.lexicon.favouring(nats_for))

    def within(self, scope: int) -> Self:
        return self if scope == self.prices.scope else replace(self, prices=self.prices._replace(scope=scope))

    def changes(self, texts: Packed) -> Changes:
        """The stretches of characters that are read as other words, and those words."""
        return self.decode(texts, self.lexicon)[0]

    def unswapped(self, texts: Packed) -> Packed:
        """Normalised texts, with those that are disguised throughout read as a whole, and no other change."""
        scratch = Packed(texts.characters.copy(), texts.offsets)
        return read_throughout(scratch, self._knowledge, self._sieve).made_in(texts, False)[0]

    def decode(self, texts: Packed, lexicon: Lexicon, guessing: bool = True) -> tuple[Changes, Mask]:
        """The changes, and which posts reached the bound on work. `lexicon` says which words are ordinary ones."""
        lines = Lines(texts)
        covered, censored = self._covered(texts, lines, lexicon)
        whole = guessing and self.prices.scope != ARABIC_WORDS
        swapped = read_throughout(Packed(covered, texts.offsets), self._knowledge, self._sieve) if whole else NO_CHANGES
        settled = swapped.amended([], censored)
        places, unfinished = find_changes(Packed(covered, texts.offsets), self._knowledge)
        unfinished |= lines.unfinished
        if len(places) == 0:
            return settled, unfinished
        beyond = beyond_bound(texts, places[:, 0], places[:, 2] != ROOT)
        unfinished[texts.offsets.searchsorted(places[beyond, 0], "right") - 1] = True
        places = places[~beyond]
        words = spell(self.lexicon.nodes, self.lexicon.parents, places[:, 2])
        places[:, 2] = -1
        return self._reconsidered(texts, Changes(places, words), lexicon).merged(settled), unfinished

    def _covered(self, texts: Packed, lines: Lines, lexicon: Lexicon) -> tuple[CodePoints, list[Change]]:
        """The characters with what the search must not touch covered, and the readings of censored words."""
        covered, censored = texts.characters.copy(), []
        for start, end in literals(lines):
            covered[start:end] = COVER
        for word in censored_words(lines) if self.prices.scope != OTHER_SCRIPTS else ():
            stretch, inside = covered[word.start : word.start + len(word.starred)], word.starred.rstrip("*")
            if COVER not in stretch and (change := uncensored(word, lexicon)):
                censored.append(change)
                stretch[:] = COVER
            elif word.masked and "**" in inside and not is_rude(inside.replace("*", "")):
                # These stars are letters too, though of a word that only the search can find.
                stretch[np.flatnonzero(encode(inside) == ord("*"))] = COVER
        return covered, censored

    def _reconsidered(self, texts: Packed, changes: Changes, lexicon: Lexicon) -> Changes:
        arabic = changes.each(texts, ~from_latin(texts, changes))
        counted = [row for row, written, word in arabic if is_counted_word(written, word, lexicon)]
        return reconsidered(texts, changes.amended(counted, []))

    def read(self, texts: Packed) -> Reading:
        return Restoring(self, self.lexicon).read(texts)

    def certain(self) -> Step:
        return Restoring(self, self.lexicon, guessing=False)

    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        return self.changes(texts).made_in(texts, aligned)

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


@dataclass(frozen=True, eq=False)
class Restoring(KernelStep):
    """One use of a restoring step: with its guesses or without, judged by a lexicon of ordinary words."""

    name = "restoring"
    step: Restore
    lexicon: Lexicon = field(repr=False)
    guessing: bool = True

    def certain(self) -> Self:
        return replace(self, guessing=False)

    def decode(self, texts: Packed) -> tuple[Changes, Mask]:
        changes, unfinished = self.step.decode(texts, self.lexicon, self.guessing)
        if self.guessing:
            return changes, unfinished
        judged = changes.places[:, 2]
        # Leaving a word out invents nothing.
        doubtful = changes.each(texts, (judged < 0) & (np.diff(changes.words.offsets) > 0))
        guesses = [row for row, written, word in doubtful if not is_certain(written, word, self.lexicon)]
        return changes.amended([*guesses, *np.flatnonzero(judged == 0).tolist()], []), unfinished

    def read(self, texts: Packed) -> Reading:
        changes, unfinished = self.decode(texts)
        (starts, ends, certain), count = changes.places.T, len(unfinished)
        posts = texts.offsets.searchsorted(starts, "right") - 1
        doubtful = np.bincount(posts, (certain < 1) & (np.diff(changes.words.offsets) > 0), count) > 0
        arabizi = np.bincount(posts, (ends - starts) * from_latin(texts, changes), count).astype(np.int64)
        return Reading(changes.made_in(texts, False)[0], unfinished, arabizi - (not self.step.arabic), doubtful)

    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]:
        return self.decode(texts)[0].made_in(texts, aligned)
