"""Explaining one post, or many in shared batches."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import chain

import numpy as np

from ghirbal.errors import InputError
from ghirbal.explainers.agreement import regrouped
from ghirbal.explainers.explanation import Explanation
from ghirbal.explainers.internals import INTERNALS, weigh_inside
from ghirbal.explainers.masking import MASKINGS, Weighed, Weighing
from ghirbal.explainers.words import find_words, spans_of
from ghirbal.models import Model, ModelSource, Predictions, Scorer, load
from ghirbal.text import Token
from ghirbal.text.packed import as_texts

METHODS = (*MASKINGS, *INTERNALS)
MAX_WORDS = 20_000
MIN_SAMPLES, MAX_SAMPLES = 16, 8_192

# Posts share a batch up to about this much text; each is scored a few hundred times.
_BATCH_CHARACTERS = 2_000


def explain(
    model: ModelSource, text: str, method: str = "shap", *, samples: int | None = None, seed: int = 0
) -> Explanation:
    """Weigh each word and emoji of a post.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        text: The post.
        method: `shap`, `lime`, `occlusion`, `saliency` or `attention`.
        samples: How many versions of the post the model may be asked about.
        seed: The same seed gives the same result.
    """
    return Explainer(model, method, samples, seed)(text)


def explain_many(
    model: ModelSource, texts: Iterable[str], method: str = "shap", *, samples: int | None = None, seed: int = 0
) -> list[Explanation]:
    """What `explain` gives for each post, with the model's work batched across posts."""
    return list(Explainer(model, method, samples, seed).many(texts))


def methods_of(model: Model) -> list[str]:
    return [*MASKINGS, *model.estimator.internals()]


class Explainer:
    """One method on one model. `scorer.queries` counts what it has asked the model."""

    def __init__(self, model: ModelSource, method: str = "shap", samples: int | None = None, seed: int = 0) -> None:
        self.model, self.method, self.samples, self.seed = load(model), method, samples, seed
        self.model.check_fitted()
        if method not in (offered := methods_of(self.model)):
            problem = f"This model cannot give {method}" if method in INTERNALS else f"Unknown method {method!r}"
            raise InputError(f"{problem}. It can be explained with: {', '.join(offered)}.")
        if samples is not None and not MIN_SAMPLES <= samples <= MAX_SAMPLES:
            raise InputError(f"Give from {MIN_SAMPLES} to {MAX_SAMPLES:,} samples, not {samples}.")
        if seed < 0:
            raise InputError(f"A seed is a whole number from 0 up, not {seed}.")
        self.scorer = Scorer(self.model)

    def __call__(self, text: str) -> Explanation:
        if not isinstance(text, str):
            raise InputError(f"Expected one text and got a {type(text).__name__}. For several, use explain_many.")
        return next(self.many([text]))

    def after_edit(self, original: Explanation, edited: str) -> Explanation:
        """Explain an edited post by the original's words, so that a split word does not change the masks drawn."""
        words = regrouped(original.text, original.spans, edited, self._words(edited))
        return self._explanation(edited, words, *_run_together([self._weigh(edited, words)], self.scorer))

    def reseeded(self, seed: int) -> Explainer:
        """A twin that draws other samples, and shares the scores already known."""
        twin = copy(self)
        twin.seed = seed
        return twin

    def many(self, texts: Iterable[str]) -> Iterator[Explanation]:
        for batch in _batches(as_texts(texts)):
            words = list(map(self._words, batch))
            found = _run_together(list(map(self._weigh, batch, words, strict=True)), self.scorer)
            verdicts = self.model.classify(batch, readings=True)
            for at, explanation in enumerate(map(self._explanation, batch, words, found, strict=True)):
                yield _with_verdict(explanation, verdicts, at)

    def _words(self, text: str) -> list[Token]:
        words = find_words(text, self.model.reader())
        if len(words) > MAX_WORDS:
            raise InputError(f"A post has {len(words):,} words; explaining takes up to {MAX_WORDS:,}. Split it up.")
        return words

    def _weigh(self, text: str, words: list[Token]) -> Weighing:
        if self.method in INTERNALS:
            return weigh_inside(self.model, self.method, text, words)
        return MASKINGS[self.method].weigh(text, words, self.samples, self.seed)

    def _explanation(self, text: str, words: list[Token], found: Weighed) -> Explanation:
        label = int(self.model.policy_.choose(found.scores[None])[0])
        classes, harmful = self.model.classes_.tolist(), self.model.policy_.harmful
        return Explanation(text, self.method, spans_of(words), classes, *found, label, label, harmful=harmful)


def _with_verdict(explanation: Explanation, found: Predictions, at: int) -> Explanation:
    decision, reason, reading = (
        None if column is None else str(column[at]) for column in (found.decisions, found.reasons, found.readings)
    )
    return replace(explanation, decision=decision, reason=reason or None, reading=reading, rules=found.rules[at])


def _batches(texts: list[str]) -> Iterator[list[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 10
        if size > _BATCH_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _run_together(weighings: list[Weighing], scorer: Scorer) -> list[Weighed]:
    """Advance every post's weighing a step at a time, with one call of the model a step."""
    requests = dict(enumerate(map(next, weighings)))
    found = {}
    while requests:
        scores = scorer(list(chain.from_iterable(requests.values())))
        answers = np.split(scores, np.cumsum([len(texts) for texts in requests.values()])[:-1])
        for post, answer in zip(list(requests), answers, strict=True):
            try:
                requests[post] = weighings[post].send(answer.copy())
            except StopIteration as finished:
                found[post] = finished.value
                del requests[post]
    return [found[post] for post in range(len(weighings))]
