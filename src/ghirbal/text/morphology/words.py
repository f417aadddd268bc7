"""Steps that rewrite one word at a time, where a word may come with its affixes as `و+ ال+ كتاب +نا`."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import ClassVar, NamedTuple, Self

import regex

from ghirbal.text.packed import Packed, pack
from ghirbal.text.script import fold
from ghirbal.text.steps import Aligned, Step, substitute_aligned

# Suffixes of gender, number and person, as against clitics.
ENDINGS = frozenset({"ة", "ت", "ات", "ين", "ون", "ان", "وا", "تم"})

_REMEMBERED_WORDS = 100_000
_LETTERS = r"[\p{L}&&\p{Arabic}]"


class Word(NamedTuple):
    prefixes: list[str]
    stem: str
    suffixes: list[str]

    @classmethod
    def parse(cls, spaced: str) -> Self:
        *prefixes, rest = spaced.split("+ ")
        stem, *suffixes = rest.split(" +")
        return cls(prefixes, stem, suffixes)

    def protecting(self, terms: frozenset[str]) -> Word:
        """This word with its longest protected term as the stem, even where the segmenter cut into the term."""
        parts, stem = [*self.prefixes, self.stem, *self.suffixes], len(self.prefixes)
        for start, end in product(range(stem + 1), range(len(parts), stem, -1)):
            if fold(term := "".join(parts[start:end])) in terms:
                return Word(parts[:start], term, parts[end:])
        return self

    def __str__(self) -> str:
        return "+ ".join([*self.prefixes, " +".join([self.stem, *self.suffixes])])


def protected_forms(terms: Iterable[str]) -> frozenset[str]:
    """Each word of the terms, folded and without its article."""
    words = [fold(word) for term in terms for word in term.split()]
    return frozenset(word.removeprefix("ال") if len(word) > 4 and word != "اللهم" else word for word in words)


@dataclass(frozen=True, eq=False)
class WordStep(Step):
    pattern: ClassVar[regex.Pattern[str]] = regex.compile(
        rf"(?:{_LETTERS}{{1,3}}\+ ){{0,5}}{_LETTERS}[{_LETTERS}\p{{M}}]{{0,60}}(?: \+{_LETTERS}{{1,4}}){{0,6}}",
        regex.V1,
    )

    @abstractmethod
    def rewrite(self, word: str) -> str: ...

    @cached_property
    def _replace(self) -> Callable[[regex.Match[str]], str]:
        rewrite = lru_cache(_REMEMBERED_WORDS)(self.rewrite)
        return lambda found: rewrite(found[0])

    def apply(self, texts: Packed) -> Packed:
        return pack([self.pattern.sub(self._replace, text) for text in texts.texts()])

    def align(self, text: str) -> Aligned:
        return substitute_aligned(self.pattern, self._replace, text)

    def __getstate__(self) -> dict[str, object]:
        # A copy builds its own memory, which is bound to the step.
        return {name: value for name, value in vars(self).items() if name != "_replace"}
