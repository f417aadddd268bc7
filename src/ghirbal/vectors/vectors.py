"""A set of word vectors: its questions, and its folder."""

from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple, Self

import numpy as np

from ghirbal.errors import InputError
from ghirbal.files import FolderFormat, StrPath
from ghirbal.text import Profile
from ghirbal.vectors.kernels import Floats
from ghirbal.vectors.nearest import Sketch, unit
from ghirbal.vectors.vocabulary import Vocabulary

FORMAT = FolderFormat("vector set", "vectors.json", 1, verify_contents=False)


class Neighbour(NamedTuple):
    word: str
    similarity: float


class Vectors:
    """Row `i` of `matrix` belongs to `words[i]`. Every query is cleaned as the corpus was."""

    def __init__(
        self, vocabulary: Vocabulary, matrix: Floats, origin: dict[str, Any] | None = None, sketch: Sketch | None = None
    ) -> None:
        if matrix.ndim != 2 or len(matrix) != len(vocabulary) or not matrix.size:
            raise InputError(f"There are {len(vocabulary):,} words, and vectors of shape {matrix.shape}.")
        self.vocabulary, self.matrix = vocabulary, matrix.astype(np.float32, copy=False)
        # How the set was trained, or where it was imported from.
        self.origin = origin or {}
        self._sketch = sketch

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def profile(self) -> Profile:
        return self.vocabulary.profile

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.matrix)

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words in {self.dim} dimensions, profile {self.profile.name}>"

    def __contains__(self, word: str) -> bool:
        return self.vocabulary.find(word) is not None

    def __getitem__(self, word: str) -> Floats:
        return np.array(self.matrix[self.vocabulary.row(word)])

    def similarity(self, first: str, second: str) -> float:
        """The cosine between two words."""
        return float(unit(self[first]) @ unit(self[second]))

    def similar(self, words: str | Sequence[str], count: int = 10, minus: Sequence[str] = ()) -> list[Neighbour]:
        """The nearest words to one word, or to the sum of several less some others. None of those is returned."""
        added = [self.vocabulary.row(word) for word in ([words] if isinstance(words, str) else words)]
        taken = [self.vocabulary.row(word) for word in minus]
        if count < 1 or not added:
            raise InputError("Give at least one word, and ask for at least one neighbour.")
        query = unit(self.matrix[added]).sum(axis=0) - unit(self.matrix[taken]).sum(axis=0)
        asked = {*added, *taken}
        rows, cosines = self._sketched().nearest(self.matrix, query, count + len(asked))
        found = zip(rows.tolist(), cosines.tolist(), strict=True)
        return [Neighbour(self.words[row], cosine) for row, cosine in found if row not in asked][:count]

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> list[Neighbour]:
        """`a` is to `b` as `c` is to what?"""
        return self.similar([b, c], count, minus=[a])

    def _sketched(self) -> Sketch:
        self._sketch = self._sketch or Sketch.of(self.matrix)
        return self._sketch

    def save(self, folder: StrPath) -> None:
        details: dict[str, Any] = {"origin": self.origin}
        with FORMAT.writing(folder, details) as draft:
            details |= self.vocabulary.write(draft)
            _save_rows(draft / "vectors.npy", self.matrix)
            self._sketched().write(draft)

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        """Open a saved set. The vectors stay on disk until they are used."""
        folder = Path(folder)
        if folder.is_file():
            raise InputError(f"{folder} is a file, not a vector set. Make one of it with: ghirbal vectors import")
        details = FORMAT.open(folder)
        try:
            matrix, sketch = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r")), Sketch.read(folder)
            if not sketch.fits(matrix):
                raise ValueError("its arrays differ in shape")
            vocabulary = Vocabulary.read(folder, details)
            vocabulary.clean("word")  # A profile's settings are first read when it runs.
            return cls(vocabulary, matrix, details["origin"], sketch)
        except (ValueError, KeyError, TypeError, AttributeError, OSError, SyntaxError, TokenError) as error:
            raise FORMAT.damaged(folder, str(error).rstrip(".")) from error


def _save_rows(path: Path, matrix: Floats) -> None:
    """`np.save` writes a matrix with gaps between its rows one number at a time."""
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": matrix.shape})
        for rows in np.array_split(matrix, len(matrix) // 1024 + 1):
            file.write(np.ascontiguousarray(rows, "<f4").data)
