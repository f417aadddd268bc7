"""Word weights from inside a model: its gradients and its attention."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ghirbal.estimators.linear import saliency as linear
from ghirbal.estimators.linear.estimator import Linear
from ghirbal.estimators.scores import Scores
from ghirbal.explainers.masking import Weighed, Weighing, without_words
from ghirbal.explainers.words import Masker, Span, spans_of, spread
from ghirbal.models import Model
from ghirbal.text import Token
from ghirbal.text.steps import Aligned

# The optional model method behind each explanation. It gives spans of the prepared text, and a weight for each.
INTERNALS = {"saliency": "gradient_weights", "attention": "attention_weights"}


def probe_of(model: Model, method: str) -> Any:
    """The function that gives this method's weights; None if the model has none."""
    if method == "saliency" and type(model) is Linear:
        return partial(linear.gradient_weights, model)
    return getattr(model, INTERNALS[method], None)


def weigh_inside(model: Model, method: str, text: str, words: Sequence[Token]) -> Weighing:
    if not words:
        return (yield from without_words(text))
    scores, bases = yield [text, *Masker(text, words)(np.zeros((1, len(words)), bool))]
    aligned, probe = model.reader().align(text), probe_of(model, method)
    if method == "attention":
        rows = [_by_word(words, aligned, *probe(aligned.text))] * len(scores)
    else:
        rows = [_by_word(words, aligned, *probe(aligned.text, at)) for at in range(len(scores))]
    return Weighed(scores, bases, np.stack(rows))


def _by_word(words: Sequence[Token], aligned: Aligned, pieces: Sequence[Span], weights: Scores) -> Scores:
    """Add up each word's pieces. Pieces outside every word, such as punctuation, are left out."""
    real = [at for at, (start, end) in enumerate(pieces) if start < end]
    sources = [aligned.source_of(*pieces[at]) for at in real]
    return spread(spans_of(words), sources, (weights[at] for at in real))[0]
