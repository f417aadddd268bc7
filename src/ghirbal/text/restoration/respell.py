"""Putting hamza, ة and ى back, for readers and for models that were trained on ordinary spelling."""

import gzip
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import regex

from ghirbal.text.packed import Packed, decode, encode, pack
from ghirbal.text.restoration.counts import shipped_words
from ghirbal.text.script import fold
from ghirbal.text.steps import Aligned, Step, unchanged

_FILE = "spellings.txt.gz"
_WORD = regex.compile(r"[ء-يگچپڤ]+")


@cache
def _shipped_spellings() -> str:
    words = shipped_words().spellings
    return "\n".join(word for word, folded in zip(words.split(), fold(words).split(), strict=True) if word != folded)


@dataclass(frozen=True, eq=False)
class Respell(Step):
    """Give each folded word its usual spelling. It depends on the folded word alone, so no variant changes a score."""

    name = "respell"
    # The words whose usual spelling is not their folded one, a line each.
    spellings: str = field(default_factory=_shipped_spellings, repr=False)

    @cached_property
    def _usual(self) -> dict[str, str]:
        return dict(zip(fold(self.spellings).split(), self.spellings.split(), strict=True))

    def respell(self, text: str) -> str:
        usual = self._usual.get
        return _WORD.sub(lambda word: usual(word[0], word[0]), text)

    def apply(self, texts: Packed) -> Packed:
        return pack([self.respell(text) for text in texts.texts()])

    def align(self, text: str) -> Aligned:
        # Folding swaps letters one for one.
        return unchanged(self.respell(text))

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_bytes(gzip.compress(self.spellings.encode(), 1, mtime=0))
        return {}

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(gzip.decompress((folder / _FILE).read_bytes()).decode())


@dataclass(frozen=True)
class Unspell(Step):
    """Fold what `Respell` put back."""

    name = "unspell"

    def apply(self, texts: Packed) -> Packed:
        return Packed(encode(fold(decode(texts.characters))), texts.offsets)

    def align(self, text: str) -> Aligned:
        return unchanged(fold(text))
