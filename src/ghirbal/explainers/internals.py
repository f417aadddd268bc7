"""Word weights from inside a model: its gradients and its attention."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ghirbal.explainers.masking import Weighed, Weighing, without_words
from ghirbal.explainers.words import Masker, Span, spans_of, spread
from ghirbal.models.policy import Scores
from ghirbal.text import Token
from ghirbal.text.steps import Aligned

# The optional model method behind each explanation. It gives spans of the prepared text, and a weight for each.
INTERNALS = {"saliency": "gradient_weights", "attention": "attention_weights"}


def weigh_inside(model: Any, method: str, text: str, words: Sequence[Token]) -> Weighing:
    if not words:
        return (yield from without_words(text))
    scores, bases = yield [text, *Masker(text, words)(np.zeros((1, len(words)), bool))]
    aligned = model.profile_.align(text)
    if method == "attention":
        rows = [_by_word(words, aligned, *model.attention_weights(aligned.text))] * len(scores)
    else:
        rows = [_by_word(words, aligned, *model.gradient_weights(aligned.text, at)) for at in range(len(scores))]
    return Weighed(scores, bases, np.stack(rows))


def _by_word(words: Sequence[Token], aligned: Aligned, pieces: Sequence[Span], weights: Scores) -> Scores:
    """Add up each word's pieces. Pieces outside every word, such as punctuation, are left out."""
    real = [at for at, (start, end) in enumerate(pieces) if start < end]
    sources = [aligned.source_of(*pieces[at]) for at in real]
    return spread(spans_of(words), sources, (weights[at] for at in real))[0]
