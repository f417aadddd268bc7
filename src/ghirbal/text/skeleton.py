"""Reading words by their outline, so that letters of like shape or sound make no difference.

Restoration guesses which word was meant, and a search finds the edits where it guesses wrong. Here there is no guess:
words that such edits could confuse are all read as one of them, whether they were edited or not.
"""

import gzip
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Self

import regex

from ghirbal.text import script
from ghirbal.text.characters import MARK_CLASS
from ghirbal.text.morphology.words import WordStep
from ghirbal.text.normalizer import Normalize
from ghirbal.text.packed import Packed
from ghirbal.text.profile import Profile
from ghirbal.text.restoration.counts import count_shareable_words, shipped_counts
from ghirbal.text.steps import Aligned, Reading, Step, Substitute

_FILE = "skeletons.txt.gz"
_NORMALIZE = Normalize(emoji_joiners=False)
_TOOTH = "ٮ"
_WORD = regex.compile("[ء-يٮڡٯگچپڤ]+")
_STRETCHED_TEETH = regex.compile(f"{_TOOTH}{{4,}}")
_INSIDE = str.maketrans(script.DOTLESS | {"ى": _TOOTH, "ء": "ا", "گ": "ك", "ٯ": "ڡ"})
# At a word's end these have shapes of their own.
_FINAL = {"ن": "ن", "ي": "ي", "ى": "ي", "ئ": "ي"}
# Rarer words of the open corpora would double the table, for no gain in accuracy.
_LEAST_COUNT = 6
# A word's claim grows with the square of this plus its evidence. Chosen on training posts.
_NEUTRAL = 0.3
_MOST_OUTLINES = 5000


def _undotting() -> tuple[Step, ...]:
    """Normalising cuts repeats, so it must not see which of a row of like letters have the same dots."""
    word_goes_on = rf"(?=[{MARK_CLASS}\p{{M}}\p{{Nd}}]*+\p{{L}})"
    groups = (Substitute(f"[{group[1:]}]", group[0]) for group in script.SAME_SHAPE)
    return (*groups, Substitute(f"[بتث]|[ني]{word_goes_on}", _TOOTH))


def outline(word: str) -> str:
    return word[:-1].translate(_INSIDE) + _last(word[-1])


def _last(letter: str) -> str:
    return _FINAL.get(letter) or letter.translate(_INSIDE)


@cache
def _shapes(letter: str, final: bool) -> frozenset[str]:
    """The outlines of a letter and of those that sound like it."""
    alike = letter + script.SAME_SOUND.get(letter, "") + (script.SAME_SOUND_FINAL.get(letter, "") if final else "")
    return frozenset(_last(other) if final else other.translate(_INSIDE) for other in alike)


def _outlines(word: str) -> list[str]:
    places = [_shapes(letter, at == len(word)) for at, letter in enumerate(word, 1)]
    return list(map("".join, product(*places))) if prod(map(len, places)) <= _MOST_OUTLINES else [outline(word)]


def readings_of(weights: Mapping[str, float]) -> dict[str, str]:
    """Heavier words claim outlines first. A word whose own is taken gives its others to the word that took it."""
    readings: dict[str, str] = {}
    for word in sorted(filter(_WORD.fullmatch, weights), key=lambda word: (-weights[word], word)):
        reading = readings.get(outline(word), word)
        for other in _outlines(word):
            readings.setdefault(other, reading)
    return readings


def _weights(own: Mapping[str, int]) -> dict[str, float]:
    """Words that recur in the user's posts weigh as much in all as the open corpora."""
    shipped = shipped_counts()
    scale = sum(shipped.values()) / max(1, sum(own.values()))
    weights: dict[str, float] = {word: count for word, count in shipped.items() if count >= _LEAST_COUNT}
    return weights | {word: shipped.get(word, 0) + 1 + (count - 1) * scale for word, count in own.items()}


@cache
def _shipped_readings() -> dict[str, str]:
    return readings_of(_weights({}))


@dataclass(frozen=True, eq=False)
class _Lookup(WordStep):
    """An Arabic word that has no reading is dropped, since any edit would change it."""

    pattern = _WORD
    readings: dict[str, str] = field(repr=False)

    def rewrite(self, word: str) -> str:
        return self.readings.get(shape := outline(word)) or self.readings.get(_STRETCHED_TEETH.sub(_TOOTH, shape), "")


@dataclass(frozen=True, eq=False)
class Skeleton(Step):
    """Runs on raw text, and normalises it too. Until it is fitted, it knows the shipped words alone."""

    name = "skeleton"
    # Fitting gives the weights, and loading the readings that were made from them.
    weights: dict[str, float] | None = field(default=None, repr=False)
    saved: dict[str, str] | None = field(default=None, repr=False)

    @cached_property
    def readings(self) -> dict[str, str]:
        return self.saved or (readings_of(self.weights) if self.weights else _shipped_readings())

    @cached_property
    def _parts(self) -> Profile:
        return Profile(self.name, (*_undotting(), _NORMALIZE, _Lookup(self.readings), Substitute(r"^ +| +(?= |$)", "")))

    def apply(self, texts: Packed) -> Packed:
        return self._parts.apply(texts)

    def align(self, text: str) -> Aligned:
        return self._parts.align(text)

    def read(self, texts: Packed) -> Reading:
        reading = super().read(texts)
        return reading._replace(doubtful=~reading.doubtful)

    def certain(self) -> Step:
        """To read a word by its outline may be to read it as another, so only the words as written are certain."""
        return _NORMALIZE

    def fit(self, texts: Sequence[str]) -> Self:
        return type(self)(_weights(count_shareable_words(Profile("", (_NORMALIZE,))(texts), shipped_counts())))

    def favouring(self, evidence_for: Callable[[list[str]], Iterable[float]]) -> Self:
        """Of words that are read as one, the one that matters to the task should stand for the others."""
        weights = self.weights or _weights({})
        found = zip(weights.items(), evidence_for(list(weights)), strict=True)
        return type(self)({word: weight * (_NEUTRAL + abs(evidence)) ** 2 for (word, weight), evidence in found})

    def save(self, folder: Path) -> dict[str, Any]:
        lines = "\n".join(map(" ".join, self.readings.items()))
        (folder / _FILE).write_bytes(gzip.compress(lines.encode(), 1, mtime=0))
        return {}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        words = gzip.decompress((folder / _FILE).read_bytes()).decode().split()
        return cls(saved=dict(zip(words[::2], words[1::2], strict=True)))
