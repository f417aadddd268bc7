"""The words of a vector set, and the cleaning that leads from raw text to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.text import Profile
from ghirbal.text.packed import Offsets, Packed, pack
from ghirbal.vectors.lexicon import Lexicon, split

JOINER = "_"
LONGEST_PHRASE = 3


def write_words(folder: Path, words: Sequence[str]) -> None:
    (folder / "words.txt").write_bytes("\n".join(words).encode("utf-8", "surrogatepass"))


def read_words(folder: Path) -> list[str]:
    return (folder / "words.txt").read_bytes().decode("utf-8", "surrogatepass").split("\n")


@dataclass(frozen=True, repr=False)
class Vocabulary:
    """Distinct words without spaces, the commonest first."""

    words: list[str]
    profile: Profile
    phrases: bool = False

    def __len__(self) -> int:
        return len(self.words)

    def find(self, word: str) -> int | None:
        """The row of a word or phrase: as it is written, or else as the profile cleans it."""
        for form in (word, self.clean(word)):
            rows = self.lexicon.find(split(pack([form])).hashes)
            if len(rows) == 1 and rows[0] >= 0:
                return int(rows[0])
        return None

    def row(self, word: str) -> int:
        if (row := self.find(word)) is None:
            near = self.suggest(word)
            advice = f"Did you mean: {', '.join(near)}?" if near else "No known word is spelt like it."
            raise InputError(f"{word!r:.80} is not among the {len(self):,} known words. {advice}")
        return row

    def suggest(self, word: str, count: int = 5) -> list[str]:
        """Known words within two edits: the closest first, and among equals the commonest."""
        from rapidfuzz import distance, process

        form = self.clean(word)
        edits = min(2, len(form) // 2)
        near = process.extract(form, self.words, scorer=distance.OSA.distance, score_cutoff=edits, limit=count)
        return [known for known, _, _ in near]

    def clean(self, word: str) -> str:
        return JOINER.join(self.profile([word.strip().removeprefix("#")])[0].split())

    def tokenized(self, texts: Packed) -> Packed:
        """Raw texts cleaned, with the known phrases joined."""
        cleaned = self.profile.apply(texts)
        return (
            pack([" ".join(self._with_phrases(text.split())) for text in cleaned.texts()]) if self.phrases else cleaned
        )

    def encode(self, texts: Packed) -> tuple[NDArray[np.int32], Offsets]:
        """The rows of the known tokens in some raw texts, and where each text's rows start."""
        words = split(self.tokenized(texts))
        rows = self.lexicon.find(words.hashes)
        return rows[rows >= 0], np.append(0, np.cumsum(rows >= 0))[words.offsets]

    def _with_phrases(self, tokens: list[str]) -> Iterator[str]:
        at = 0
        while at < len(tokens):
            sizes = range(min(LONGEST_PHRASE, len(tokens) - at), 1, -1)
            size = next((size for size in sizes if JOINER.join(tokens[at : at + size]) in self._phrases), 1)
            yield JOINER.join(tokens[at : at + size])
            at += size

    @cached_property
    def _phrases(self) -> frozenset[str]:
        return frozenset(word for word in self.words if JOINER in word)

    @cached_property
    def lexicon(self) -> Lexicon:
        lexicon, hashes = Lexicon(), split(pack(["\n".join(self.words)])).hashes
        lexicon.add(hashes)
        if not lexicon.size == len(hashes) == len(self):
            raise InputError("The words of a vector set must be distinct, and hold no spaces.")
        return lexicon

    def write(self, folder: Path) -> dict[str, Any]:
        """Fill `folder`, and return the description for its manifest."""
        write_words(folder, self.words)
        return {"profile": self.profile.save(folder), "phrases": self.phrases}

    @classmethod
    def read(cls, folder: Path, description: dict[str, Any]) -> Self:
        return cls(read_words(folder), Profile.load(folder, description["profile"]), description["phrases"])
