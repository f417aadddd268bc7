"""Scoring each stretch of a post beside the whole, so that harmless text added around an insult does not hide it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.linear.ngrams import hash_posts
from ghirbal.estimators.linear.tfidf import Floats, Tfidf
from ghirbal.estimators.scores import Scores, harm_margin, per_class
from ghirbal.jit import inline, kernel
from ghirbal.text.hashing import ABSENT, IS_WORD, Hashes, column_of
from ghirbal.text.packed import Offsets, Packed


class Windows(NamedTuple):
    """Chosen on training posts, to keep the most padded catches at no cost in precision."""

    # A window is two steps of this many words.
    step: int = 4
    # Taken off a window's margin. It grows with the log of the post's length, as the best of many windows does.
    handicap: float = 0.2
    growth: float = 0.075

    def margins(
        self, tfidf: Tfidf, weights: Floats, intercept: Scores, harmful: tuple[int, ...], texts: Packed
    ) -> Scores:
        """Each post's own margins, with the harmful classes raised until it is as harmful as its worst window."""
        wholes, windows, starts = products(tfidf, weights, self.step, texts)
        margins, counts = per_class(wholes + intercept), np.diff(starts)
        if len(long := np.flatnonzero(counts)):
            worst = np.maximum.reduceat(harm_margin(per_class(windows + intercept), harmful), starts[long])
            worst -= self._handicaps(counts[long])
            lift = np.maximum(worst - harm_margin(margins[long], harmful), 0)
            margins[long[:, np.newaxis], list(harmful)] += lift[:, np.newaxis]
        return margins

    def highest(self, tfidf: Tfidf, weights: Floats, texts: Packed) -> Scores:
        """For each column on its own: the post's product, or its highest window's less the handicap."""
        wholes, windows, starts = products(tfidf, weights, self.step, texts)
        if len(long := np.flatnonzero(counts := np.diff(starts))):
            highest = np.maximum.reduceat(windows, starts[long]) - self._handicaps(counts[long])[:, np.newaxis]
            wholes[long] = np.maximum(wholes[long], highest)
        return wholes

    def _handicaps(self, windows: Offsets) -> Scores:
        return self.handicap + self.growth * np.log((windows + 1) / 2)


def products(tfidf: Tfidf, weights: Floats, step: int, texts: Packed) -> tuple[Scores, Scores, Offsets]:
    """TF-IDF times weights for each post and each window, and each post's first window. A short post has none."""
    hashes, ends = hash_posts(texts, tfidf.squeeze)
    wholes, starts = np.empty((len(ends) - 1, weights.shape[1])), np.zeros(len(ends), np.int64)
    windows = np.empty((len(texts.characters) // step + 1, weights.shape[1]))
    last_step = np.zeros(len(weights), np.uint32)
    _products(hashes, ends, tfidf.vocabulary.slots, tfidf.signed_idf, weights, step, last_step, wholes, windows, starts)
    return wholes, windows[: starts[-1]], starts


@inline
def _finish(sums: Scores, row: int, out: Scores, place: int) -> None:
    characters, words = (sums[row, 0, -1] + 1e-12) ** -0.5, (sums[row, 1, -1] + 1e-12) ** -0.5
    for output in range(out.shape[1]):
        out[place, output] = sums[row, 0, output] * characters - sums[row, 1, output] * words


@kernel
def _products(
    hashes: Hashes,
    ends: Offsets,
    slots: Hashes,
    signed_idf: Floats,
    weights: Floats,
    step: int,
    last_step: NDArray[np.uint32],
    wholes: Scores,
    windows: Scores,
    starts: Offsets,
) -> None:
    """One pass. A feature counts once in each stretch, so `last_step` holds where it was last seen."""
    outputs, now = weights.shape[1], 1
    # For the post, the window that this step ends and the one that it starts: the products and the squared length, of
    # character features and of word features.
    sums, columns = np.zeros((3, 2, outputs + 1)), np.empty(len(hashes), np.uint32)
    for at in range(len(hashes)):
        columns[at] = column_of(hashes[at], slots)
    for post in range(len(ends) - 1):
        first, at, end, count = now + 1, ends[post], ends[post + 1], starts[post]
        sums[:] = 0
        while at < end:
            now, stop, words = now + 1, at, 0
            while stop < end and words < step:
                stop += 1
                words += (hashes[stop - 1] & IS_WORD) > (hashes[min(stop, end - 1)] & IS_WORD)
            last_step[ABSENT] = now
            _add_step(columns[at:stop], signed_idf, weights, last_step, first, now, sums)
            if now > first:
                _finish(sums, 1, windows, count)
                count += 1
            for kind in range(2):
                for output in range(outputs + 1):
                    sums[1, kind, output], sums[2, kind, output] = sums[2, kind, output], 0
            at = stop
        _finish(sums, 0, wholes, post)
        starts[post + 1] = count if count > starts[post] + 1 else starts[post]


@inline
def _add_step(
    columns: NDArray[np.uint32],
    signed_idf: Floats,
    weights: Floats,
    last_step: NDArray[np.uint32],
    first: int,
    now: int,
    sums: Scores,
) -> None:
    for column in columns:
        last, idf = last_step[column], signed_idf[column]
        last_step[column], kind = now, int(idf < 0)
        for output in range(weights.shape[1] + 1):
            term = idf * (weights[column, output] if output < weights.shape[1] else idf)
            sums[0, kind, output] += term * (last < first)
            sums[1, kind, output] += term * (last < now - 1)
            sums[2, kind, output] += term * (last < now)
