"""The step that splits clitics and endings from Arabic words."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save_file

from ghirbal.limits import check_post_length
from ghirbal.text.morphology.affixes import additions, trees
from ghirbal.text.morphology.features import WEIGHT_BITS
from ghirbal.text.morphology.frequencies import Frequencies, load_frequencies, save_frequencies, shipped_frequencies
from ghirbal.text.morphology.letters import Integers, letter_numbers
from ghirbal.text.morphology.ranking import Ranker, find_splits, write_splits
from ghirbal.text.packed import CodePoints, Packed, decode, encode, pack
from ghirbal.text.profile import Profile
from ghirbal.text.steps import Aligned, Step

FILE = "segmenter.safetensors"
_REMEMBERED_WORDS = 1 << 18


@dataclass(frozen=True, eq=False)
class Knowledge:
    """The feature templates, the places and values of the weights that are not 0, and word frequencies."""

    arrays: dict[str, NDArray[Any]]
    frequencies: Frequencies

    @cached_property
    def ranker(self) -> Ranker:
        weights = np.zeros(1 << WEIGHT_BITS, np.float32)
        weights[self.arrays["places"]] = self.arrays["weights"]
        return Ranker(*trees(), self.frequencies, self.arrays["templates"].copy(), weights)

    @cached_property
    def memory(self) -> Integers:
        return np.zeros(_REMEMBERED_WORDS, np.int64)


@cache
def shipped_knowledge() -> Knowledge:
    return Knowledge(load(files(__package__).joinpath(FILE).read_bytes()), shipped_frequencies())


@dataclass(frozen=True)
class Segment(Step):
    """`وبكتابنا` becomes `و+ب+كتاب+نا` or, if `spaced`, `و+ ب+ كتاب +نا`. Everything else stays as it is."""

    name = "segment"
    spaced: bool = False
    # None: what the package ships. A saved model carries its own, so that no upgrade changes its scores.
    learned: Knowledge | None = field(default=None, repr=False)

    @property
    def knowledge(self) -> Knowledge:
        return self.learned or shipped_knowledge()

    def apply(self, texts: Packed) -> Packed:
        written, sources = self._run(texts)
        return Packed(written, sources.searchsorted(texts.offsets))

    def align(self, text: str) -> Aligned:
        written, sources = self._run(pack([text]))
        return Aligned(decode(written), np.stack([sources, sources + 1], axis=1))

    def _run(self, texts: Packed) -> tuple[CodePoints, Integers]:
        knowledge, numbers = self.knowledge, letter_numbers()
        splits = find_splits(*texts, numbers, knowledge.ranker, knowledge.memory)
        return write_splits(texts.characters, numbers, splits, knowledge.ranker.suffixes.facts, *additions(self.spaced))

    def save(self, folder: Path) -> dict[str, Any]:
        save_file(self.knowledge.arrays, folder / FILE)
        save_frequencies(self.knowledge.frequencies, folder)
        return {"spaced": self.spaced}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(settings["spaced"], Knowledge(load((folder / FILE).read_bytes()), load_frequencies(folder)))


@overload
def segment(text: str, spaced: bool = False) -> str: ...  # type: ignore[overload-overlap]
@overload
def segment(text: Iterable[str], spaced: bool = False) -> list[str]: ...
def segment(text: str | Iterable[str], spaced: bool = False) -> str | list[str]:
    """Put `+` between each Arabic word's stem and its affixes.

    Args:
        text: One text, or a list of them.
        spaced: Also put a space between the parts.
    """
    if not isinstance(text, str):
        return Profile("segment", (Segment(spaced),))(text)
    check_post_length(len(text))
    return decode(Segment(spaced).apply(Packed(encode(text), np.array([0, len(text)], np.int64))).characters)
