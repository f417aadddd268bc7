"""What a step of a profile is, and the step that regular expressions can express."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray

from ghirbal.text.packed import Packed, decode, pack

Spans = NDArray[np.int64]
Mask = NDArray[np.bool_]


class Reading(NamedTuple):
    """Prepared texts, with what the steps noticed about each."""

    texts: Packed
    # Restoration reached its bound on work, so part of the post may still be disguised.
    unfinished: Mask
    # How many Latin letters were read as Arabic; -1 if no step could have.
    arabizi: NDArray[np.int64]
    # A step may have guessed. Where none did, the certain reading is this one.
    doubtful: Mask

    @classmethod
    def of(cls, texts: Packed) -> Self:
        posts = len(texts.offsets) - 1
        return cls(texts, np.zeros(posts, bool), np.full(posts, -1), np.zeros(posts, bool))

    def then(self, later: Reading) -> Reading:
        """The later reading's texts, with what either noticed."""
        unfinished, arabizi = self.unfinished | later.unfinished, np.maximum(self.arabizi, later.arabizi)
        return Reading(later.texts, unfinished, arabizi, self.doubtful | later.doubtful)


class Aligned(NamedTuple):
    """Character `i` of `text` came from `source[spans[i, 0]:spans[i, 1]]`."""

    text: str
    spans: Spans

    def source_of(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` stands in the source."""
        return int(self.spans[start, 0]), int(self.spans[end - 1, 1])

    def then(self, after: Aligned, source_length: int) -> Aligned:
        """A later change to `text`, with its places in the source."""
        # The extra rows serve insertions at either end of the text.
        starts, ends = np.append(self.spans[:, 0], source_length), np.append(0, self.spans[:, 1])
        first, last = starts[after.spans[:, 0]], ends[after.spans[:, 1]]
        return Aligned(after.text, np.stack([np.minimum(first, last), last], axis=1))


def unchanged(text: str) -> Aligned:
    starts = np.arange(len(text))
    return Aligned(text, np.stack([starts, starts + 1], axis=1))


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """One change to text. A subclass is a frozen dataclass of its settings, listed by name in `profile.STEPS`."""

    name: ClassVar[str]

    @abstractmethod
    def apply(self, texts: Packed) -> Packed:
        """The fast path."""

    @abstractmethod
    def align(self, text: str) -> Aligned:
        """The same change to one text, with where each character came from."""

    def read(self, texts: Packed) -> Reading:
        """`apply`, with what the step noticed."""
        return Reading.of(self.apply(texts))

    def certain(self) -> Step:
        """This step without its guesses."""
        return self

    def fit(self, texts: Sequence[str]) -> Self:
        """A copy that has learned from training texts, as the earlier steps left them."""
        return self

    def save(self, folder: Path) -> dict[str, Any]:
        """Write what was learned into `folder`, and return the settings."""
        return asdict(self)

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(**settings)


@dataclass(frozen=True, eq=False)
class KernelStep(Step):
    """A step whose one kernel serves both paths, so that they cannot disagree."""

    def apply(self, texts: Packed) -> Packed:
        return self._run(texts, False)[0]

    def align(self, text: str) -> Aligned:
        result, spans = self._run(pack([text]), True)
        return Aligned(decode(result.characters), spans)

    @abstractmethod
    def _run(self, texts: Packed, aligned: bool) -> tuple[Packed, Spans]: ...


def substitute_aligned(pattern: regex.Pattern[str], replace: Callable[[regex.Match[str]], str], text: str) -> Aligned:
    """`pattern.sub(replace, text)`, where each replacement comes from the whole of its match."""
    source = unchanged(text).spans
    pieces, spans, done = [], [], 0
    for found in pattern.finditer(text):
        replacement = replace(found)
        if replacement != found.group():
            pieces += [text[done : found.start()], replacement]
            spans += [source[done : found.start()], np.tile(found.span(), (len(replacement), 1))]
            done = found.end()
    return Aligned("".join(pieces) + text[done:], np.concatenate([*spans, source[done:]]))


@dataclass(frozen=True)
class Substitute(Step):
    """Replace each match of a regular expression. The replacement may refer to groups."""

    name = "substitute"
    pattern: str
    replacement: str

    def apply(self, texts: Packed) -> Packed:
        substitute = regex.compile(self.pattern, regex.V1).sub
        return pack([substitute(self.replacement, text) for text in texts.texts()])

    def align(self, text: str) -> Aligned:
        pattern = regex.compile(self.pattern, regex.V1)
        return substitute_aligned(pattern, lambda found: found.expand(self.replacement), text)
