"""Examples for adversarial training. They come from posts of every class, so odd spelling is evidence of none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ghirbal.attacks import Attack, Found, disguise, find_examples
from ghirbal.attacks.attack import NO_CAP
from ghirbal.attacks.catalog import Attacks, chosen_attacks
from ghirbal.attacks.similarity import DEFAULT_FLOOR, best_similarity, open_similarity
from ghirbal.errors import InputError
from ghirbal.estimators.examples import Training
from ghirbal.models import Model
from ghirbal.progress import log

_EDITS = 3
# A disguised copy says less than a new post does; at full weight such copies cost clean accuracy.
_WEIGHT = 0.2
# A query costs as much as its post is long, so fewer posts are attacked where they are longer than this on average.
_USUAL_CHARACTERS = 300


def is_held_out(attack: Attack) -> bool:
    return attack.family.startswith("unseen")


def training_attacks(attacks: Attacks, queries: int, options: Mapping[str, Any] | None = None) -> list[Attack]:
    """Attacks by name, suite or object, on a training budget. A suite's held-out attacks are left out."""
    listed = [attacks] if isinstance(attacks, str | Attack) else list(attacks or ["adaptive"])
    chosen = chosen_attacks(listed, options or {})
    if refused := [one.name for one in chosen if is_held_out(one) and (one.name in listed or one in listed)]:
        raise InputError(f"{refused[0]} is kept out of training, so that audits can measure an unforeseen disguise.")
    for attack in chosen:
        attack.load()
    return [
        replace(attack, edits=NO_CAP if attack.edits == NO_CAP else min(_EDITS, attack.edits), queries=queries)
        for attack in chosen
        if not is_held_out(attack)
    ]


def adversarial_round(model: Model, training: Training, attacks: Sequence[Attack], seed: int) -> Training:
    """Add the disguises that fool this model. The attacks share the posts between them."""
    length = sum(map(len, training.texts[: training.originals])) // training.originals
    count = model.estimator.attack_budget.posts * _USUAL_CHARACTERS // max(length, _USUAL_CHARACTERS)
    drawn = _some_of_each_class(training, count, seed)
    for turn, attack in enumerate(attacks):
        rows = drawn[turn :: len(attacks)]
        texts, targets = [training.texts[row] for row in rows], training.labels[rows].tolist()
        found = find_examples(model, texts, targets, attack, seed=seed)
        if found and all(example.outcome in ("nothing_to_edit", "already_wrong") for example in found):
            log.warning(f"{attack.name} had nothing to edit in {len(found):,} training posts, so it taught nothing.")
        fooled = _teaching(attack, texts, found)
        training = training.plus_copies(rows[fooled], [found[place].text for place in fooled], _WEIGHT)
    return training


def _teaching(attack: Attack, texts: list[str], found: Sequence[Found]) -> list[int]:
    """The places of the successes. A paraphrase that has strayed from its post may no longer deserve its label."""
    fooled = [place for place, example in enumerate(found) if example.outcome == "fooled"]
    if not fooled or attack.family != "paraphrase":
        return fooled
    cosine = open_similarity(best_similarity())
    return [place for place in fooled if cosine(texts[place], found[place].text) >= DEFAULT_FLOOR]


def with_disguises(training: Training, kinds: Sequence[str], seed: int) -> Training:
    """Add a copy of every post with random disguises of these kinds."""
    rng, rows = Random(seed), np.arange(training.originals)
    return training.plus_copies(rows, [disguise(training.texts[row], rng, kinds) for row in rows], 1.0)


def _some_of_each_class(training: Training, count: int, seed: int) -> NDArray[np.int64]:
    rng, targets = np.random.default_rng(seed), training.labels[: training.originals]
    members = [rng.permutation(np.flatnonzero(targets == target)) for target in np.unique(targets)]
    return np.concatenate([rows[: max(1, count // len(members))] for rows in members])
