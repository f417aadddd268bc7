"""Examples for adversarial training. They come from posts of every class, so odd spelling is evidence of none."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from ghirbal.attacks import disguise, find_examples, to_arabizi, to_dotless
from ghirbal.models import Model
from ghirbal.models.training import Training

A = dict(POSTS=1000, EDITS=3, QUERIES=200, W=0.5, RW=0.3, RSHARE=0.3, RPOSTS=2000)


def adversarial_round(model: Model, training: Training, seed: int) -> Training:
    """Add the disguises that fool this model, or come nearest to it."""
    rows = _some_of_each_class(training, A["POSTS"], seed)
    texts, targets = [training.texts[row] for row in rows], training.targets[rows].tolist()
    found = find_examples(model, texts, targets, "adaptive", A["EDITS"], A["QUERIES"], seed)
    return _plus(training, rows, [example.text for example in found], A["W"])


def with_rewrites(training: Training, seed: int) -> Training:
    """Add posts in dotless script and Arabizi, to learn the words that restoration tends to mistake for each other."""
    rng, rows = Random(seed), _some_of_each_class(training, A["RPOSTS"], seed)
    texts = [training.texts[row] for row in rows]
    return _plus(training, rows, [to_dotless(text) if rng.random() < 0.5 else to_arabizi(text, rng) for text in texts], A["RW"])


def with_disguises(training: Training, kinds: Sequence[str], seed: int) -> Training:
    """Add a copy of every post with random disguises of these kinds."""
    rng, rows = Random(seed), np.arange(training.originals)
    return _plus(training, rows, [disguise(training.texts[row], rng, kinds) for row in rows], 1.0)


def _some_of_each_class(training: Training, count: int, seed: int) -> NDArray[np.int64]:
    rng, targets = np.random.default_rng(seed), training.targets[: training.originals]
    classes = np.unique(targets)
    return np.concatenate([rng.permutation(np.flatnonzero(targets == c))[: count // len(classes)] for c in classes])


def _plus(training: Training, rows: NDArray[np.int64], texts: list[str], weight: float) -> Training:
    changed = [place for place, row in enumerate(rows) if texts[place] != training.texts[row]]
    sources = rows[changed]
    return training.plus([texts[place] for place in changed], training.targets[sources], training.folds[sources], weight)
