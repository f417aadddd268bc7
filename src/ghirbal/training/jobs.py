"""`train` and `harden`: a new defended model, or the defence added to one that exists."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from ghirbal.attacks import Attack
from ghirbal.attacks.catalog import Attacks
from ghirbal.data import DataSource, check_trainable, read, stream_texts, trainable
from ghirbal.errors import InputError
from ghirbal.estimators.chars.estimator import Chars
from ghirbal.estimators.examples import Training
from ghirbal.files import StrPath
from ghirbal.models import Model, ModelSource, create, harmful_classes, load, match_data
from ghirbal.models.keywords import KeywordsWithSeed, TrainKeywords
from ghirbal.models.ready import is_ready
from ghirbal.models.targets import target_matrix
from ghirbal.progress import track
from ghirbal.text import get_profile
from ghirbal.text.characters import has_arabic
from ghirbal.text.restoration.step import Restore
from ghirbal.text.skeleton import Skeleton
from ghirbal.training.adversarial import adversarial_round, training_attacks, with_disguises
from ghirbal.training.distilling import with_teaching
from ghirbal.training.favoured_words import with_favoured_words
from ghirbal.training.groups import with_group_examples
from ghirbal.training.knowledge import build_on_ready, reads_arabic
from ghirbal.training.leaks import with_leaks
from ghirbal.training.validation import validation_of, warn_if_it_never_blocks


def train(
    data: DataSource,
    model: str = "linear",
    *,
    defended: bool = True,
    rounds: int | None = None,
    attacks: Attacks = None,
    attack_options: Mapping[str, Any] | None = None,
    corpus: StrPath | None = None,
    teacher: ModelSource | list[ModelSource] | None = None,
    **settings: Unpack[TrainKeywords],
) -> Model:
    """Train a model with the whole defence.

    Args:
        data: Labelled posts: a file, or anything else that `read` takes.
        model: The kind of model, such as `linear`, `transformer` or `radar`.
        defended: False leaves the defence out, for a baseline.
        rounds: Rounds of adversarial training. Each kind of model has its own default.
        attacks: The attacks or suites to train against. The default is `adaptive`.
        attack_options: Options for the attacks that have them, as in `audit`.
        corpus: A file of unlabelled posts whose words join the lexicon.
        teacher: A model, or a list of models, whose answers on the corpus are learned beside the labels.
        **settings: The model's settings, such as `harmful`, `seed`, `cost` or `encoder`.
    """
    if attacks and not defended:
        raise InputError("--attack names attacks to train against, and --undefended trains against none. Choose one.")
    posts, trained = trainable(data), create(model, defended=defended, **settings)
    chosen = training_attacks(attacks, trained.estimator.attack_budget.queries, attack_options)
    teachers = [] if teacher is None else list(map(load, teacher if isinstance(teacher, list) else [teacher]))
    start, unlabelled = time.perf_counter(), _corpus_texts(corpus)
    training = trained.start(posts.texts, posts.labels, unlabelled, harm=posts.harm, categories=posts.categories)
    if teachers:
        training = with_teaching(training, trained, teachers, unlabelled)
    if defended:
        training = _defend(trained, training, rounds, chosen)
    return _timed(_finish(trained, training, defended), start)


def harden(
    model: ModelSource,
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
    **settings: Unpack[KeywordsWithSeed],
) -> Model:
    """A hardened copy of a model, trained with the whole defence.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        data: The model's training posts.
        wrap: Only put restoration in front of the model, and leave its weights alone.
        inject: Only train on random disguises of these kinds, to measure what augmentation alone achieves.
        rounds: Rounds of adversarial training. Each kind of model has its own default.
        attacks: The attacks or suites to train against. The default is `adaptive`.
        attack_options: Options for the attacks that have them, as in `audit`.
        corpus: A file of unlabelled posts whose words join the lexicon.
        harmful: The harmful classes, in place of the model's own choice.
        label_map: For each of the data's labels that the model does not know, its class.
        **settings: Settings that replace the model's own, such as `profile="skeleton"`.
    """
    if wrap and (attacks or settings):
        raise InputError("--wrap does no training, so it takes no attack, profile, seed or other setting.")
    if wrap and inject:
        raise InputError("--wrap leaves the weights alone and --inject trains them. Choose one.")
    original, posts, start = load(model), read(data), time.perf_counter()
    labels, hardened = match_data(original, posts, label_map), original.copy()
    check_trainable([str(original.classes_[label]) for label in labels])
    if harmful is not None:
        hardened.harmful = harmful
        hardened.policy_ = replace(hardened.policy_, harmful=harmful_classes(original.classes_, harmful))
    if wrap:
        training = Training.of(
            posts.texts, target_matrix(original.classes_, labels), len(original.classes_), original.seed
        )
        return _timed(_wrap(hardened, training, _corpus_texts(corpus)), start)
    if is_ready(original):
        # Its network stays as it is, inside a linear model that learns the data. It gives any missing categories.
        hardened.estimator, hardened.knowledge = create("linear").estimator, True
        posts = replace(posts, categories=original.classify(posts.texts).categories | posts.categories)
    hardened.estimator.check()
    if missing := np.delete(original.classes_, np.unique(labels)).tolist():
        raise InputError(f"The data has no post of the model's class {missing[0]!r}. Hardening needs every class.")
    if missing := [name for name in original.categories_ if name not in posts.categories]:
        raise InputError(f"The data has no label for the model's category {missing[0]!r}. Hardening needs every one.")
    targets = target_matrix(
        original.classes_, labels, posts.harm, map(posts.categories.__getitem__, original.categories_)
    )
    if not inject:
        hardened.set_params(
            defended=True, profile=None if original.profile in ("none", "default") else original.profile
        )
    hardened.set_params(**settings)
    if inject:
        training = with_disguises(hardened.resume(posts.texts, targets), inject, hardened.seed)
        return _timed(_finish(hardened, training, False), start)
    chosen = training_attacks(attacks, hardened.estimator.attack_budget.queries, attack_options)
    training = hardened.resume(posts.texts, targets, _corpus_texts(corpus))
    return _timed(_finish(hardened, _defend(hardened, training, rounds, chosen), True), start)


def _finish(model: Model, training: Training, defended: bool) -> Model:
    model.learn(training)
    # The ready model reads the letters that a skeleton hides, which would give an attacker those edits back.
    can_build = model.policy_.harmful and reads_arabic(model) and not model.profile_.find(Skeleton)
    if defended and model.knowledge and can_build:
        build_on_ready(model, training)
    model.validation_ = validation_of(model, training)
    warn_if_it_never_blocks(model)
    return model


def _timed(model: Model, start: float) -> Model:
    model.training_seconds_ = (model.training_seconds_ or 0) + time.perf_counter() - start
    return model


def _corpus_texts(corpus: StrPath | None) -> list[str]:
    return [text for batch in stream_texts(corpus) for text in batch] if corpus else []


def _judge(model: Model, training: Training) -> Model:
    """A quick linear model of the same task, to tell which words and sentences matter."""
    judge = create("linear", seed=model.seed)
    judge.classes_, judge.policy_, judge.profile_ = model.classes_, model.policy_, get_profile("default")
    return judge.learn(replace(training.without_categories(), is_draft=True))


def _defend(model: Model, training: Training, rounds: int | None, attacks: Sequence[Attack]) -> Training:
    """Give the model its favoured words, and the training its examples. Drafts of the model find the disguises."""
    judge = _judge(model, training.labelled())
    for learner in (model, *model.estimator.learners()):
        learner.profile_ = with_favoured_words(learner.profile_, judge)
    if model.policy_.harmful and has_arabic(training.texts):
        training = with_group_examples(training, judge, model.seed)
    rounds = model.estimator.default_rounds if rounds is None else rounds
    if model.estimator.parts() and not model.estimator.learners():
        # Members that came trained could learn nothing from the disguises.
        return training
    if rounds and training.new_profile and model.estimator.learns_on:
        # The network must read every post again, so it is attacked as it is, and that one pass is the first round.
        training, rounds = adversarial_round(model, training, attacks, model.seed + rounds), rounds - 1
        training = with_leaks(training, model.profile_, attacks, model.seed)
    for number in track(range(rounds), "Adversarial training"):
        model.learn(replace(training, is_draft=True))
        training = adversarial_round(model, replace(training, new_profile=False), attacks, model.seed + number)
    return training


def _wrap(model: Model, training: Training, corpus: list[str]) -> Model:
    if any(
        member.profile_.find(Restore) or member.profile_.name == Chars.defence
        for member in (model, *model.estimator.parts())
    ):
        raise InputError("This model already restores disguised text, so there is nothing to wrap it in.")
    defence = get_profile("defended-spelled").fit([*training.texts, *corpus])
    model.profile_ = with_favoured_words(defence, _judge(model, training)).then(model.profile_)
    return model
