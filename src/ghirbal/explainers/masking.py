"""Weighing words by taking them out. The work is a generator, so that many posts can share each batch."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.scores import Scores
from ghirbal.explainers import designs
from ghirbal.explainers.words import Masker, Masks
from ghirbal.text import Token

Positions = NDArray[np.intp]

# The most text that one post asks to have scored at a time.
_REQUEST_CHARACTERS = 250_000
# A long post is cut into this many runs of words, which get this many samples.
_RUNS, _RUN_SAMPLES = 16, 64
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
    # A post is long if it has more words than this or, where the samples are given, fewer samples for each word.
    default_words: int
    samples_a_word: int

    def weigh(self, text: str, words: Sequence[Token], samples: int | None, seed: int) -> Weighing:
        """A long post is weighed in runs of words and loses its lighter half, again and again, until it is short.

        The words that a round drops share the score that leaves with them, so SHAP's weights still add up.
        """
        if not words:
            return (yield from without_words(text))
        masker, most = Masker(text, words), samples // self.samples_a_word if samples else self.default_words
        focus = np.arange(len(words))
        whole = found = yield from self._weigh_part(masker, focus, most, samples, seed)
        weights = whole.weights
        while len(focus) > most:
            heaviest = np.argsort(-np.abs(found.weights).max(axis=0), kind="stable")
            focus, dropped = map(np.sort, np.split(focus[heaviest], [max(most, len(focus) // 2)]))
            earlier, found = found, (yield from self._weigh_part(masker, focus, most, samples, seed))
            unexplained = earlier.scores - found.scores - weights[:, dropped].sum(axis=1)
            weights[:, dropped] += unexplained[:, None] / len(dropped)
            weights[:, focus] = found.weights
        return Weighed(whole.scores, found.bases, weights)

    def _weigh_part(self, masker: Masker, focus: Positions, most: int, samples: int | None, seed: int) -> Weighing:
        """Weigh the words in focus, with the others left out. More than `most` words are weighed in runs."""
        if len(focus) <= most:
            runs, samples = len(focus), samples or self.default_samples * max(len(focus), _USUAL_WORDS) // _USUAL_WORDS
        else:
            runs, samples = min(most, _RUNS), min(samples or self.default_samples, _RUN_SAMPLES)
        design, run_of = self.design(runs, samples, seed), np.arange(len(focus)) * runs // len(focus)
        scores = yield from _score(masker, focus, design.masks[:, run_of])
        fitted = design.projection @ scores
        return Weighed(scores[0], fitted[0], (fitted[1:].T / np.bincount(run_of))[:, run_of])


MASKINGS = {
    "shap": Masking(designs.shap, 256, 64, 3),
    "lime": Masking(designs.lime, 320, 64, 3),
    "occlusion": Masking(designs.occlusion, 256, 256, 1),
}


def without_words(text: str) -> Weighing:
    (scores,) = yield [text]
    return Weighed(scores, scores, np.empty((len(scores), 0)))


def _score(masker: Masker, focus: Positions, masks: Masks) -> Generator[list[str], Scores, Scores]:
    step, parts = _REQUEST_CHARACTERS // len(masker.text) + 1, []
    for start in range(0, len(masks), step):
        widened = np.zeros((len(part := masks[start : start + step]), masker.words), bool)
        widened[:, focus] = part
        parts.append((yield masker(widened)))
    return np.concatenate(parts)
