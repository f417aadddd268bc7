"""The word vectors that a model keeps inside itself, and a post as their weighted mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.jit import kernel
from ghirbal.text import Profile
from ghirbal.text.normalizer import Normalize
from ghirbal.text.packed import Offsets, Packed, chunks, pack
from ghirbal.text.treebank import Treebank
from ghirbal.text.vector_profiles import arab2vec
from ghirbal.vectors import Vectors, Vocabulary
from ghirbal.vectors.kernels import Floats
from ghirbal.vectors.nearest import unit
from ghirbal.vectors.vocabulary import JOINER

MAX_WORDS = 300_000
# The word at this rank counts half as much as a rare one (smooth inverse frequency, with Zipf's law for the counts).
HALF_WEIGHT_RANK = 100

_FOLDER = "vectors"


@dataclass(frozen=True)
class WordTable:
    """Centred unit vectors under normalised spellings, so that they match a post with or without the defence."""

    vocabulary: Vocabulary
    halves: NDArray[np.float16]
    # The `vectors` setting that it came from.
    source: str

    @classmethod
    def of(cls, vectors: Vectors, source: str = "") -> Self:
        own = vectors.profile if vectors.profile.find(Treebank) else arab2vec()
        profile = Profile("words", (Normalize(emoji_joiners=False), *own.steps))
        rows: dict[str, int] = {}
        for row, cleaned in enumerate(profile(vectors.words[:MAX_WORDS])):
            rows.setdefault(JOINER.join(cleaned.split()), row)
        rows.pop("", None)
        if not rows:
            raise InputError(f"The vectors in {source} have no words that a post could hold.")
        directions = unit(vectors.matrix[list(rows.values())])
        halves = unit(directions - directions.mean(axis=0)).astype(np.float16)
        return cls(Vocabulary(list(rows), profile, vectors.vocabulary.phrases), halves, source)

    @classmethod
    def named(cls, source: StrPath | None, held: WordTable | None) -> WordTable:
        """The table that an estimator already holds, so that hardening needs no folder; or else that of `source`."""
        if source is None:
            raise InputError("This model needs --vectors DIR. Make them with: ghirbal vectors train")
        return held if held and held.source == str(source) else cls.of(Vectors.load(source), str(source))

    @cached_property
    def matrix(self) -> Floats:
        return self.halves.astype(np.float32)

    def pool(self, texts: Packed) -> Floats:
        """One unit vector for each text; zeros where no word is known."""
        sums = np.zeros((len(texts.offsets) - 1, self.halves.shape[1]), np.float32)
        _add_rows(self.matrix, *self.vocabulary.encode(texts), HALF_WEIGHT_RANK, sums)
        return unit(sums)

    def features(self, texts: Sequence[str]) -> Floats:
        return np.concatenate([self.pool(pack(chunk)) for chunk in chunks(texts)])

    def save(self, model_folder: Path) -> dict[str, Any]:
        folder = model_folder / _FOLDER
        folder.mkdir()
        np.save(folder / "vectors.npy", self.halves)
        return {**self.vocabulary.write(folder), "source": self.source}

    @classmethod
    def load(cls, model_folder: Path, state: dict[str, Any]) -> Self:
        folder = model_folder / _FOLDER
        vocabulary, halves = Vocabulary.read(folder, state), np.load(folder / "vectors.npy")
        if halves.ndim != 2 or len(halves) != len(vocabulary):
            raise TypeError("its words and vectors differ in number")
        return cls(vocabulary, halves, state["source"])


@kernel
def _add_rows(matrix: Floats, rows: NDArray[np.int32], offsets: Offsets, half_rank: int, sums: Floats) -> None:
    for text in range(len(sums)):
        for at in range(offsets[text], offsets[text + 1]):
            row = rows[at]
            weight = np.float32((row + 1) / (row + 1 + half_rank))
            for column in range(sums.shape[1]):
                sums[text, column] += weight * matrix[row, column]
