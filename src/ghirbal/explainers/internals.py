"""Word weights from inside a model: its gradients and its attention."""

from collections.abc import Sequence

import numpy as np

from ghirbal.estimators.scores import Scores
from ghirbal.explainers.masking import Weighed, Weighing, without_words
from ghirbal.explainers.words import Masker, spans_of, spread
from ghirbal.models import Model
from ghirbal.text import Token
from ghirbal.text.steps import Aligned, Spans

# The methods that an estimator may offer.
INTERNALS = ("saliency", "attention")


def weigh_inside(model: Model, method: str, text: str, words: Sequence[Token]) -> Weighing:
    if not words:
        return (yield from without_words(text))
    scores, bases = yield [text, *Masker(text, words)(np.zeros((1, len(words)), bool))]
    aligned, estimator, task = model.reader().align(text), model.estimator, model.task
    if method == "attention":
        rows = [_by_word(words, aligned, *estimator.attention_weights(aligned.text, task))] * len(scores)
    else:
        rows = [_by_word(words, aligned, *estimator.saliency(aligned.text, at, task)) for at in range(len(scores))]
    return Weighed(scores, bases, np.stack(rows))


def _by_word(words: Sequence[Token], aligned: Aligned, pieces: Spans, weights: Scores) -> Scores:
    """Add up each word's pieces. Pieces outside every word, such as punctuation, are left out."""
    real = [at for at, (start, end) in enumerate(pieces) if start < end]
    sources = [aligned.source_of(*pieces[at]) for at in real]
    return spread(spans_of(words), sources, (weights[at] for at in real))[0]
