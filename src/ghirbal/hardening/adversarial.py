"""Examples for adversarial training. They come from posts of every class, so odd spelling is evidence of none."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from ghirbal.attacks import ATTACKS, Attack, disguise, find_examples
from ghirbal.errors import InputError
from ghirbal.models import Model
from ghirbal.models.training import Training
from ghirbal.registry import choose

_EDITS = 3
# A disguised copy says less than a new post does; at full weight such copies cost clean accuracy.
_WEIGHT = 0.2


def training_attacks(names: str | Sequence[str], queries: int) -> list[Attack]:
    names = [names] if isinstance(names, str) else names
    attacks = [choose("attack", name, ATTACKS) for name in names or ["adaptive"]]
    if held_out := [attack.name for attack in attacks if attack.family.startswith("unseen")]:
        raise InputError(f"{held_out[0]} is kept out of training, so that audits can measure an unforeseen disguise.")
    return [replace(attack, edits=_EDITS, queries=queries) for attack in attacks]


def adversarial_round(model: Model, training: Training, attacks: Sequence[Attack], seed: int) -> Training:
    """Add the disguises that fool this model. The attacks share the posts between them."""
    drawn = _some_of_each_class(training, model.attack_budget.posts, seed)
    for turn, attack in enumerate(attacks):
        rows = drawn[turn :: len(attacks)]
        texts, targets = [training.texts[row] for row in rows], training.targets[rows].tolist()
        found = find_examples(model, texts, targets, attack, seed=seed)
        fooled = [place for place, example in enumerate(found) if example.outcome == "fooled"]
        training = training.plus_copies(rows[fooled], [found[place].text for place in fooled], _WEIGHT)
    return training


def with_disguises(training: Training, kinds: Sequence[str], seed: int) -> Training:
    """Add a copy of every post with random disguises of these kinds."""
    rng, rows = Random(seed), np.arange(training.originals)
    return training.plus_copies(rows, [disguise(training.texts[row], rng, kinds) for row in rows], 1.0)


def _some_of_each_class(training: Training, count: int, seed: int) -> NDArray[np.int64]:
    rng, targets = np.random.default_rng(seed), training.targets[: training.originals]
    members = [rng.permutation(np.flatnonzero(targets == target)) for target in np.unique(targets)]
    return np.concatenate([rows[: max(1, count // len(members))] for rows in members])
