"""A corpus encoded on disk: one 32-bit number a word, with END after each post."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.files import FolderFormat
from ghirbal.vectors.kernels import END, Rows
from ghirbal.vectors.lexicon import UNKNOWN
from ghirbal.vectors.vocabulary import read_words, write_words

FORMAT = FolderFormat("encoded corpus", "corpus.json", 1, verify_contents=False)
TOKENS = "tokens.int32"

_READ_TOKENS = 1 << 21


@dataclass
class Tally:
    """Posts that were kept and left out, and the words of the kept ones."""

    posts: int = 0
    duplicates: int = 0
    not_arabic: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class Corpus:
    """Its numbers are places in `words`. A word too rare to be there is UNKNOWN."""

    path: Path
    words: list[str]
    counts: NDArray[np.int64]
    tally: Tally

    def __len__(self) -> int:
        return self.path.stat().st_size // 4

    def read(self, start: int, size: int) -> Rows:
        return np.fromfile(self.path, np.int32, size, offset=4 * start)

    def describe(self) -> dict[str, Any]:
        """Write the vocabulary beside the tokens, and return the details for the folder's manifest."""
        write_words(self.path.parent, self.words)
        np.save(self.path.parent / "counts.npy", self.counts)
        return {"tally": asdict(self.tally)}

    @classmethod
    def open(cls, folder: Path) -> Self:
        tally = Tally(**FORMAT.open(folder)["tally"])
        return cls(folder / TOKENS, read_words(folder), np.load(folder / "counts.npy"), tally)


def whole_posts(path: Path) -> Iterator[Rows]:
    """The file in parts that each end with a post."""
    with path.open("rb") as file:
        rest = np.empty(0, np.int32)
        while len(part := np.fromfile(file, np.int32, _READ_TOKENS)):
            part = np.concatenate([rest, part])
            cut = np.flatnonzero(part == END)[-1] + 1
            yield part[:cut]
            rest = part[cut:]


def write_tokens(path: Path, parts: Iterable[Rows]) -> None:
    with path.open("wb") as file:
        for part in parts:
            part.tofile(file)


def count_words(parts: Iterable[Rows], words: int) -> NDArray[np.int64]:
    counts = np.zeros(words, np.int64)
    for part in parts:
        np.add.at(counts, part[part >= 0], 1)
    return counts


def frequent(counts: NDArray[np.int64], min_count: int, tally: Tally) -> NDArray[np.int64]:
    """The words that reach the minimum count, the commonest first."""
    kept = np.flatnonzero(counts >= min_count)
    if len(kept) >= 2:
        return kept[np.argsort(-counts[kept], kind="stable")]
    problem = (
        f"A minimum count of {min_count:,} leaves no vocabulary in {tally.posts:,} posts of {tally.tokens:,} words."
    )
    second = int(np.sort(counts)[-2]) if len(counts) > 1 else 0
    remedy = f"Lower --min-count to {second:,} or less, or add text." if second else "Add text."
    if tally.duplicates:
        remedy += f" {tally.duplicates:,} duplicate posts were left out; --keep-duplicates keeps them."
    if tally.not_arabic:
        remedy += f" --arabic-only left out {tally.not_arabic:,} posts."
    raise InputError(f"{problem} {remedy}")


def renumbering(kept: NDArray[np.int64], words: int) -> Rows:
    """A table from old numbers to places in `kept`. Its last two cells leave UNKNOWN and END as they are."""
    table = np.full(words + 2, UNKNOWN, np.int32)
    table[kept], table[END] = np.arange(len(kept)), END
    return table
