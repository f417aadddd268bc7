"""Building on the ready model, as far as the posts held out show that it helps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from ghirbal.estimators.chars.estimator import Chars
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.privacy import FEWEST_POSTS, by_source
from ghirbal.estimators.scores import Scores, log_of, per_class, softmax
from ghirbal.models import Model
from ghirbal.models.prior import PROFILE, Opinion, Prior, opinion_of, places_of
from ghirbal.models.ready import ready_model
from ghirbal.progress import log
from ghirbal.text.hashing import Hashes
from ghirbal.text.languages import ARABIZI
from ghirbal.text.packed import Offsets, chunks, pack

_PARTS = 5
# More held-out posts would change the blend little, and fewer cannot show anything.
_MOST_POSTS, _FEWEST_POSTS = 12_000, 10
# Where labels say nothing, this much of the estimator's calibrated logits and of the ready model's margin counts.
_OWN, _READY = 0.4, 0.7
# What the ready model is sure of counts this much more, since the labels may hold no abuse of that kind.
_SURE, _FIRST_CATEGORY = 0.7, 2
# How firmly the weights are held there: of logits, of the network's pooled features, and of corrections to words.
_LOGIT_PULL, _FEATURE_PULL, _WORD_PULL = 8.0, 10_000.0, 4.0
# How much more firmly the categories and the sure margin are held.
_FIRMNESS = 100


def reads_arabic(model: Model) -> bool:
    return not {"Arabic", ARABIZI}.isdisjoint(model.languages_ or ())


def build_on_ready(model: Model, training: Training) -> None:
    """Blend the ready model into one that has just learned, and fit its policy again."""
    ready, (rows, logits) = ready_model(), cast(HeldOut, model.held_out_)
    # The ready model is too sure of the posts that it learned from, so they can show nothing.
    unseen = np.flatnonzero(~ready.has_seen([training.texts[row] for row in rows]))
    if len(unseen) < len(rows):
        log.info(f"The ready model has seen {len(rows) - len(unseen):,} of the posts, so the rest set the thresholds.")
    unseen = np.sort(np.random.default_rng(model.seed).permutation(unseen)[:_MOST_POSTS])
    rows, logits, classes = rows[unseen], logits[unseen], training.classes
    if len(rows) < _FEWEST_POSTS or len(np.unique(training.labels[rows])) < classes:
        return
    network, policy = cast(Chars, ready.estimator), model.policy_
    features, words, keys, is_entry = _read(network, [training.texts[row] for row in rows], training.sources[rows])
    named = _FIRST_CATEGORY + len(ready.categories_)
    pulls = np.r_[[_LOGIT_PULL] * named, _FEATURE_PULL * (features[:, named:-1].var(axis=0) + 0.01), 0.1]
    parts = np.unique(training.sources[rows], return_inverse=True)[1] % _PARTS
    harm = np.isin(np.arange(classes), policy.harmful)
    scale, targets = policy.scale, training.targets[rows]
    blend = _Blend(
        scale * logits[:, :classes],
        features,
        words,
        targets[:, :classes],
        harm,
        {0: _READY, 1: _SURE},
        pulls,
        is_entry,
    )
    # Labels that hold no threats would teach that only an insult is harmful, so these weights hardly move.
    firm = pulls * np.where((np.arange(len(pulls)) >= 1) & (np.arange(len(pulls)) < named), _FIRMNESS, 1)
    (own, weights, corrections), held = replace(blend, pulls=firm).fitted(parts)
    if _loss(softmax(held), blend.targets) >= _loss(policy.probabilities(logits), blend.targets):
        log.info("The ready model's knowledge does not help on these labels, so it is left out.")
        return
    owns, columns, helds = [scale * own] * classes, [weights], [held]
    for at, (name, (scale, *_)) in enumerate(zip(model.categories_, policy.categories, strict=True), classes):
        leads = {_FIRST_CATEGORY + ready.categories_.index(name): _READY} if name in ready.categories_ else {}
        sides = np.nan_to_num(np.stack([1 - targets[:, at], targets[:, at]], axis=1))
        alone = replace(blend, own=per_class(scale * logits[:, [at]]), targets=sides, harm=np.array([False, True]))
        (own, weights, _), held = replace(alone, leads=leads, words=words[:, :0], is_entry=is_entry[:0]).fitted(parts)
        owns, columns, helds = [*owns, scale * own], [*columns, np.diff(weights)], [*helds, np.diff(held)]
    model.prior_ = Prior(
        network,
        np.array(owns),
        np.hstack(columns),
        keys[corrections != 0],
        corrections[corrections != 0],
    )
    model.seen_ = ready.seen_
    model.settle(HeldOut(rows, np.hstack(helds)), training)


def _read(network: Chars, texts: Sequence[str], sources: Offsets) -> tuple[Scores, csr_array, Hashes, Offsets]:
    """The network's features, and a column for each word and entry that several different posts have."""
    opinion = _opinion(network, texts)
    public = _opinion(network, [" ".join(wordings) for wordings in by_source(texts, sources.tolist())])
    keys, first = np.unique(public.keys, return_index=True)
    kept = np.bincount(places_of(public, keys)[1], minlength=len(keys)) >= FEWEST_POSTS
    posts, places = places_of(opinion, keys[kept])
    words = csr_array((np.ones(len(posts)), (posts, places)), shape=(len(texts), kept.sum()))
    return opinion.features, words, keys[kept], public.is_entry[first[kept]].astype(np.int64)


def _opinion(network: Chars, texts: Sequence[str]) -> Opinion:
    parts = [opinion_of(network, PROFILE.apply(pack(chunk))) for chunk in chunks(texts)]
    starts = np.cumsum([0, *(len(part.features) for part in parts[:-1])])
    moved = [part._replace(posts=part.posts + start) for part, start in zip(parts, starts, strict=True)]
    return Opinion(*map(np.concatenate, zip(*moved, strict=True)))


def _loss(probabilities: Scores, targets: Scores) -> float:
    return -float((targets * log_of(probabilities)).sum())


@dataclass(frozen=True)
class _Blend:
    """A logistic model over the estimator's held-out logits, the network's features and the posts' words."""

    own: Scores
    features: Scores
    words: csr_array
    targets: Scores
    # Which classes are harmful, and the features that speak for them before any label does.
    harm: np.typing.NDArray[np.bool_]
    leads: Mapping[int, float]
    pulls: Scores
    is_entry: Offsets

    def fitted(self, parts: Offsets) -> tuple[tuple[float, Scores, Scores], Scores]:
        """The weights from all posts, and each post's logits from weights that had not seen its part."""
        held = np.empty_like(self.own)
        for part in np.unique(parts):
            held[parts == part] = self._logits(*self._fit(parts != part))[parts == part]
        return self._fit(np.ones(len(parts), bool)), held

    def _logits(self, own: float, weights: Scores, corrections: Scores) -> Scores:
        logits: Scores = own * self.own + self.features @ weights + np.outer(self.words @ corrections, self.harm)
        return logits

    def _fit(self, used: np.typing.NDArray[np.bool_]) -> tuple[float, Scores, Scores]:
        usual = np.zeros((len(self.pulls), len(self.harm)))
        for feature, weight in self.leads.items():
            usual[feature] = weight * self.harm
        start = np.r_[_OWN if self.leads else 1.0, usual.ravel(), np.zeros(len(self.is_entry))]
        pulls = np.r_[_LOGIT_PULL, self.pulls.repeat(len(self.harm)), np.full(len(self.is_entry), _WORD_PULL)]
        # The optimiser needs every parameter on about the same scale.
        sizes = np.r_[
            (self.own**2).sum(), (self.features**2).sum(axis=0).repeat(len(self.harm)), self.words.sum(axis=0)
        ]
        steps, targets = (pulls + sizes / 10) ** -0.5, self.targets * used[:, None]

        def unpacked(moves: Scores) -> tuple[float, Scores, Scores]:
            values = start + steps * moves
            return values[0], values[1 : 1 + usual.size].reshape(usual.shape), values[1 + usual.size :]

        def loss(moves: Scores) -> tuple[float, Scores]:
            probabilities, moved = softmax(self._logits(*unpacked(moves))), steps * moves
            errors = probabilities * targets.sum(axis=1, keepdims=True) - targets
            slopes = np.r_[
                (errors * self.own).sum(), (self.features.T @ errors).ravel(), errors @ self.harm @ self.words
            ]
            return _loss(probabilities, targets) + pulls @ moved**2 / 2, steps * (slopes + pulls * moved)

        # Only an entry of the lexicon may count for a post: any other word that did would serve as padding.
        lowest = np.r_[-start[0] / steps[0], np.full(usual.size, -np.inf), np.where(self.is_entry, -np.inf, 0)]
        bounds, options = Bounds(lowest, np.inf), {"maxiter": 60}
        return unpacked(minimize(loss, 0 * start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x)
