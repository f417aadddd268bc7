"""Weighing words by taking them out. The work is a generator, so that many posts can share each batch."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.explainers import designs
from ghirbal.explainers.words import Masker
from ghirbal.models.policy import Scores
from ghirbal.text import Token

# The most text that one post asks to have scored at a time.
_REQUEST_CHARACTERS = 250_000
# Each round on a long post looks closer at this share of the words from the round before.
_ZOOM = 4
# Past this many words, the default number of samples grows in proportion.
_USUAL_WORDS = 32


class Weighed(NamedTuple):
    """For each class: the post's score, the base, and a row of word weights."""

    scores: Scores
    bases: Scores
    weights: Scores


# Yields texts, receives their probabilities, and returns the weights.
Weighing = Generator[list[str], Scores, Weighed]


@dataclass(frozen=True)
class Masking:
    design: Callable[[int, int, int], designs.Design]
    default_samples: int
    # With fewer samples than this for each word, words are weighed in groups.
    samples_a_word: int

    def weigh(self, text: str, words: Sequence[Token], samples: int | None, seed: int) -> Weighing:
        """A long post is weighed in runs of words, then again with the heaviest cut finer, down to single words."""
        if not words:
            return (yield from without_words(text))
        masker, most = Masker(text, words), (samples or self.default_samples) // self.samples_a_word
        focus, weights = np.arange(len(words)), np.zeros((1, len(words)))
        while True:
            groups = _group(len(words), focus, most)
            found = yield from _weigh_groups(masker, len(text), groups, self._design(groups.max() + 1, samples, seed))
            weights = _share_out(found.weights, groups, weights)
            if len(focus) <= most:
                return found._replace(weights=weights)
            heaviest = np.argsort(-np.abs(weights[:, focus]).max(axis=0), kind="stable")
            focus = np.sort(focus[heaviest[: max(most, len(focus) // _ZOOM)]])

    def _design(self, words: int, samples: int | None, seed: int) -> designs.Design:
        return self.design(words, samples or self.default_samples * max(words, _USUAL_WORDS) // _USUAL_WORDS, seed)


MASKINGS = {
    "shap": Masking(designs.shap, 256, 4),
    "lime": Masking(designs.lime, 320, 5),
    "occlusion": Masking(designs.occlusion, 256, 1),
}


def without_words(text: str) -> Weighing:
    (scores,) = yield [text]
    return Weighed(scores, scores, np.empty((len(scores), 0)))


def _group(words: int, focus: NDArray[np.int64], most: int) -> NDArray[np.int64]:
    """Each word's group: up to `most` runs of the words in focus, and one more group for all the others."""
    runs = min(most, len(focus))
    groups = np.full(words, runs)
    groups[focus] = np.arange(len(focus)) * runs // len(focus)
    return groups


def _weigh_groups(masker: Masker, length: int, groups: NDArray[np.int64], design: designs.Design) -> Weighing:
    step, parts = _REQUEST_CHARACTERS // length + 1, []
    for start in range(0, len(design.masks), step):
        parts.append((yield masker(design.masks[start : start + step, groups])))
    scores = np.concatenate(parts)
    fitted = design.projection @ scores
    return Weighed(scores[0], fitted[0], fitted[1:].T)


def _share_out(totals: Scores, groups: NDArray[np.int64], earlier: Scores) -> Scores:
    """Word weights that add up to each group's total and keep the differences that earlier rounds found."""
    sums = np.stack([np.bincount(groups, row) for row in earlier])
    shared: Scores = earlier + ((totals - sums) / np.bincount(groups))[:, groups]
    return shared
