"""From texts to the windows of token ids that a network reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from ghirbal.estimators.scores import Scores, softmax

Window = tuple[int, ...]
Encode = Callable[[list[str]], list[list[int]]]

# A harmful phrase is lost among hundreds of harmless tokens, so a post that must be cut is cut this fine.
SEARCH_TOKENS = 48


@dataclass(frozen=True)
class Frame:
    """What stands around a text's tokens, and how many tokens the network takes in all."""

    before: Sequence[int]
    after: Sequence[int]
    padding: int
    limit: int
    tokens_per_piece: int = 1

    def parts(self, length: int, searching: bool) -> list[range]:
        """The whole of a text that fits; otherwise parts that overlap by half and leave no token out."""
        size = self.limit - len(self.before) - len(self.after)
        if length <= size:
            return [range(length)]
        size = min(size, SEARCH_TOKENS * self.tokens_per_piece) if searching else size
        starts = [*range(0, length - size, max(size // 2, 1)), length - size]
        return [range(start, start + size) for start in starts]

    def windows(self, ids: Sequence[int], searching: bool) -> list[Window]:
        parts = self.parts(len(ids), searching)
        return [(*self.before, *ids[part.start : part.stop], *self.after) or (self.padding,) for part in parts]


@dataclass(frozen=True)
class Pieces:
    encode: Encode
    frame: Frame

    @classmethod
    def of(cls, tokenizer: Tokenizer, frame: Frame) -> Self:
        def encode(texts: list[str]) -> list[list[int]]:
            return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

        return cls(encode, frame)

    def windows(self, texts: Sequence[str], searching: bool) -> list[list[Window]]:
        encoded = self.encode([without_surrogates(text) for text in texts]) if texts else []
        return [self.frame.windows(ids, searching) for ids in encoded]


def without_surrogates(text: str) -> str:
    """Tokenizers refuse half of a surrogate pair. Its replacement keeps every offset."""
    return text.encode("utf-8", "replace").decode()


def by_length(lengths: Sequence[int], tokens: int, padded: bool = True) -> Iterator[list[int]]:
    """Positions in batches of about this many tokens. Lengths in a batch are close or, if not `padded`, equal."""
    batch: list[int] = []
    real = 0
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[position]
        size = length * len(batch)
        if batch and (size + length > tokens or size - real > (tokens // 12 if padded else 0)):
            yield batch
            batch, real = [], 0
        batch.append(position)
        real += length
    if batch:
        yield batch


def riskiest(logits: Scores, watched: Sequence[int], categories: int = 0) -> int:
    return int(softmax(logits[:, : logits.shape[1] - categories])[:, list(watched)].sum(axis=1).argmax())


def score_posts(
    posts: Sequence[Sequence[Window]],
    score: Callable[[list[Window]], Scores],
    watched: Sequence[int],
    categories: int = 0,
) -> Scores:
    """A post is as harmful as its worst window; with no classes to watch for, it is the mean of its windows.

    The last columns may be `categories`, and each of them takes its own highest window.
    """
    rows = {window: row for row, window in enumerate(dict.fromkeys(window for post in posts for window in post))}
    logits = score(list(rows))
    scores = logits[[rows[post[0]] for post in posts]]
    for number, post in enumerate(posts):
        if len(post) > 1:
            own = logits[[rows[window] for window in post]]
            scores[number] = own[riskiest(own, watched, categories)] if watched else own.mean(axis=0)
            if categories:
                scores[number, -categories:] = own[:, -categories:].max(axis=0)
    return np.asarray(scores, np.float64)
