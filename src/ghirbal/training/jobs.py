"""`train` and `harden`: a new defended model, or the defence added to one that exists."""

import copy
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ghirbal.attacks import Attack
from ghirbal.attacks.catalog import Attacks
from ghirbal.data import DataSource, check_trainable, read, stream_texts, trainable
from ghirbal.errors import InputError
from ghirbal.estimators.examples import Training
from ghirbal.files import StrPath
from ghirbal.models import Model, create, harmful_classes, load, match_data
from ghirbal.progress import track
from ghirbal.text import get_profile
from ghirbal.text.characters import has_arabic
from ghirbal.text.restoration.step import Restore
from ghirbal.training.adversarial import adversarial_round, training_attacks, with_disguises
from ghirbal.training.favoured_words import with_favoured_words
from ghirbal.training.groups import with_group_examples
from ghirbal.training.leaks import with_leaks


def train(
    data: DataSource,
    model: str = "linear",
    *,
    defended: bool = True,
    rounds: int | None = None,
    attacks: Attacks = None,
    attack_options: Mapping[str, Any] | None = None,
    corpus: StrPath | None = None,
    **settings: Any,
) -> Model:
    """Train a model with the whole defence. `corpus` is a file of unlabelled posts whose words join the lexicon.

    `attacks` are those to train against, and `attack_options` go to the ones that have them, as in `audit`.
    """
    if attacks and not defended:
        raise InputError("--attack names attacks to train against, and --undefended trains against none. Choose one.")
    posts, trained = trainable(data), create(model, defended=defended, **settings)
    chosen = training_attacks(attacks, trained.attack_budget.queries, attack_options)
    start, training = time.perf_counter(), trained.start(posts.texts, posts.labels, _corpus_texts(corpus))
    return _timed(_defend(trained, training, rounds, chosen) if defended else trained.learn(training), start)


def harden(
    model: Any,
    data: DataSource,
    *,
    wrap: bool = False,
    inject: str | Sequence[str] = (),
    rounds: int | None = None,
    attacks: Attacks = None,
    attack_options: Mapping[str, Any] | None = None,
    corpus: StrPath | None = None,
    harmful: Sequence[str] | None = None,
    label_map: Mapping[str, str] | None = None,
    **settings: Any,
) -> Model:
    """A hardened copy of the model, trained on `data` with the whole defence.

    `wrap` puts restoration in front of the model and leaves its weights alone. `inject` does the opposite: it only
    trains on random disguises of the named kinds, to measure what augmentation alone achieves. `settings` replace the
    model's own, as `profile="skeleton"` does.
    """
    if wrap and (attacks or settings):
        raise InputError("--wrap does no training, so it takes no attack, profile, seed or other setting.")
    if wrap and inject:
        raise InputError("--wrap leaves the weights alone and --inject trains them. Choose one.")
    original, posts, start = load(model), read(data), time.perf_counter()
    targets = match_data(original, posts, label_map)
    check_trainable([str(original.classes_[target]) for target in targets])
    hardened = copy.copy(original) if wrap else original.trainable_copy()
    if harmful is not None:
        hardened.harmful = harmful
        hardened.policy_ = replace(hardened.policy_, harmful=harmful_classes(original.classes_, harmful))
    if wrap:
        return _timed(_wrap(hardened, Training.of(posts.texts, targets, original.seed), _corpus_texts(corpus)), start)
    if missing := np.delete(original.classes_, np.unique(targets)).tolist():
        raise InputError(f"The data has no post of the model's class {missing[0]!r}. Hardening needs every class.")
    if not inject:
        hardened.set_params(
            defended=True, profile=None if original.profile in ("none", "default") else original.profile
        )
    hardened.set_params(**settings)
    if inject:
        return _timed(
            hardened.learn(with_disguises(hardened.resume(posts.texts, targets), inject, hardened.seed)), start
        )
    chosen = training_attacks(attacks, hardened.attack_budget.queries, attack_options)
    training = hardened.resume(posts.texts, targets, _corpus_texts(corpus))
    return _timed(_defend(hardened, training, rounds, chosen), start)


def _timed(model: Model, start: float) -> Model:
    model.training_seconds_ = (getattr(model, "training_seconds_", None) or 0) + time.perf_counter() - start
    return model


def _corpus_texts(corpus: StrPath | None) -> list[str]:
    return [text for batch in stream_texts(corpus) for text in batch] if corpus else []


def _judge(model: Model, training: Training) -> Model:
    """A quick linear model of the same task, to tell which words and sentences matter."""
    judge = create("linear", seed=model.seed)
    judge.classes_, judge.policy_, judge.profile_ = model.classes_, model.policy_, get_profile("default")
    return judge.learn(training)


def _defend(model: Model, training: Training, rounds: int | None, attacks: Sequence[Attack]) -> Model:
    judge = _judge(model, training)
    for learner in getattr(model, "learners_", [model]):
        learner.profile_ = with_favoured_words(learner.profile_, judge)
    if model.policy_.harmful and has_arabic(training.texts):
        training = with_group_examples(training, judge, model.seed)
    rounds = model.default_rounds if rounds is None else rounds
    if rounds and getattr(model, "rereads_", False):
        # The network must read every post again, so it is attacked as it is, and that one pass is the first round.
        training, rounds = adversarial_round(model, training, attacks, model.seed + rounds), rounds - 1
        training = with_leaks(training, model.profile_, attacks, model.seed)
    model.learn(training)
    for number in track(range(rounds), "Adversarial training"):
        training = adversarial_round(model, training, attacks, model.seed + number)
        model.learn(training)
    return model


def _wrap(model: Model, training: Training, corpus: list[str]) -> Model:
    if any(member.profile_.find(Restore) for member in getattr(model, "members_", [model])):
        raise InputError("This model already restores disguised text, so there is nothing to wrap it in.")
    defence = get_profile("defended-spelled").fit([*training.texts, *corpus])
    model.profile_ = with_favoured_words(defence, _judge(model, training)).then(model.profile_)
    return model
