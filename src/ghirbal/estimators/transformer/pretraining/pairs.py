"""From texts to the pairs and the masks that pretraining learns from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.text.packed import chunks

Ids = NDArray[np.int64]

MASKED_SHARE = 0.15
_SENTENCE_ENDS = frozenset(".!?؟؛…")


@dataclass(frozen=True)
class Passages:
    """Passage `i` is `ids[bounds[i, 0]:bounds[i, 2]]`, and its second half starts at `bounds[i, 1]`."""

    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[str], tokenizer: Any, longest: int) -> Self:
        """A long text gives several passages. A text of one word gives none."""
        pieces = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
        starts_word = np.array([not (piece or "").startswith("##") for piece in pieces])
        ends_sentence = np.array([piece in _SENTENCE_ENDS for piece in pieces])
        parts, bounds, size = [np.empty(0, np.int32)], [np.empty((0, 3), np.int64)], 0
        for chunk in chunks(texts):
            encodings = tokenizer.backend_tokenizer.encode_batch_fast(list(chunk), add_special_tokens=False)
            parts.append(ids := np.array([token for encoding in encodings for token in encoding.ids], np.int32))
            spans = _spans([len(encoding) for encoding in encodings], longest)
            words, sentences = starts_word[ids], np.roll(ends_sentence[ids], 1) & ~ends_sentence[ids]
            cuts = [(start, start + _cut(words[start:end], sentences[start:end]), end) for start, end in spans]
            bounds.append(size + np.array([cut for cut in cuts if cut[1] > cut[0]], np.int64).reshape(-1, 3))
            size += len(ids)
        return cls(np.concatenate(parts), np.concatenate(bounds))

    def pair(self, number: int, rng: np.random.Generator) -> tuple[NDArray[np.int32], NDArray[np.int32], bool]:
        """A first half, then its own second half or, half of the time, another passage's."""
        start, middle, end = self.bounds[number]
        follows = bool(rng.random() < 0.5)
        other = number if follows else self._like(number, rng)
        _, second, last = self.bounds[other]
        return self.ids[start:middle], self.ids[second : min(last, second + end - middle)], follows

    def _like(self, number: int, rng: np.random.Generator) -> int:
        """Of some random passages, the one whose second half is nearest in length, so that length is no clue."""
        others = (number + rng.integers(1, len(self.bounds), 32)) % len(self.bounds)
        lengths = self.bounds[others, 2] - self.bounds[others, 1]
        return int(others[np.abs(lengths - (self.bounds[number, 2] - self.bounds[number, 1])).argmin()])


def _spans(lengths: list[int], longest: int) -> Iterator[tuple[int, int]]:
    for start, end in pairwise(np.cumsum([0, *lengths]).tolist()):
        count = math.ceil((end - start) / longest)
        yield from (
            (start + (end - start) * n // count, start + (end - start) * (n + 1) // count) for n in range(count)
        )


def _cut(starts_word: NDArray[np.bool_], starts_sentence: NDArray[np.bool_]) -> int:
    """The sentence break nearest the middle or, with none, the word break. 0 if there is neither."""
    for breaks in (starts_word & starts_sentence, starts_word):
        if len(places := np.flatnonzero(breaks[1:]) + 1):
            return int(places[np.abs(places - len(breaks) / 2).argmin()])
    return 0


def masked(ids: Ids, maskable: Ids, mask: int, ordinary: Ids, rng: np.random.Generator) -> tuple[Ids, Ids]:
    """The ids with 15% chosen: 80% of those masked, 10% swapped for another piece, 10% kept. Also the places chosen."""
    places = rng.choice(maskable, max(int(MASKED_SHARE * len(maskable) + rng.random()), 1), replace=False)
    # `ordinary` is sorted, so a step of less than its length always lands on another piece.
    others = ordinary[
        (ordinary.searchsorted(ids[places]) + rng.integers(1, len(ordinary), len(places))) % len(ordinary)
    ]
    draws, shown = rng.random(len(places)), ids.copy()
    shown[places] = np.select([draws < 0.8, draws < 0.9], [mask, others], ids[places])
    return shown, places
