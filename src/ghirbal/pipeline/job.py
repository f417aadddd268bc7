"""The main job: from labelled posts to a hardened model and its figures."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.job import audit
from ghirbal.data import Dataset, DataSource, label_key, near_repeat_groups, read, sample
from ghirbal.errors import InputError
from ghirbal.evaluation import check_everyday, check_fairness, check_prevalence
from ghirbal.evaluation.evaluating import Evaluator
from ghirbal.evaluation.scored import Scored
from ghirbal.limits import check_post_limit
from ghirbal.models import Model, create, harmful_classes
from ghirbal.models.rules.rules import Rules
from ghirbal.pipeline.measurements import Assessment, DataFacts
from ghirbal.pipeline.result import Run
from ghirbal.pipeline.splitting import Parts, parts_of
from ghirbal.progress import log
from ghirbal.training import train


def harden_and_measure(
    data: DataSource,
    test: DataSource | None,
    model: str,
    seed: int,
    prevalence: float | None,
    rounds: int | None,
    limit: int,
    name: str | None,
    model_settings: dict[str, Any],
    rules: Rules | None = None,
) -> tuple[Model, Run]:
    """Train, attack, harden and attack again. Gives the hardened model, and what was found."""
    posts = read(data)
    parts = parts_of(posts, test, seed, model_settings.get("knowledge", True))
    training, testing, seen = parts
    if seen and not seen.left_out:
        model_settings = model_settings | {"knowledge": False}
    attacked = _posts_to_attack(testing, limit, seed)
    _check_settings(training, testing, prevalence, model_settings)

    def assess(trained: Model) -> Assessment:
        trained = trained.with_rules(rules)
        scored = Scored.of(trained, testing)
        evaluation = Evaluator(scored, seed, prevalence).evaluate()
        log.info(f"Macro-F1 on {len(testing):,} test posts: {evaluation.macro_f1:.1%}. Attacking {len(attacked):,}.")
        attack = audit(trained, attacked, include_seen=True, seed=seed)
        everyday = check_everyday(trained, Findings(attack).harmful_posts(), seed=seed)
        return Assessment(evaluation, attack, check_fairness(trained), trained.history_, everyday, scored.measures())

    log.info(f"Training the undefended model on {len(training):,} posts.")
    plain: dict[str, Any] = {**model_settings, "profile": None}
    undefended = train(training, model, defended=False, seed=seed, **plain)
    before = assess(undefended)

    log.info("Training the hardened model.")
    rounds = create(model).estimator.default_rounds if rounds is None else rounds
    hardened = train(training, model, rounds=rounds, seed=seed, **model_settings)
    after = assess(hardened)

    facts = _facts(name or _file_name(data), posts, parts, attacked, test is not None)
    result = Run(facts, {"model": model, "rounds": rounds, "seed": seed}, before, after)
    return hardened, result


def _check_settings(training: Dataset, testing: Dataset, prevalence: float | None, settings: dict[str, Any]) -> None:
    """Find now what would otherwise fail after training."""
    classes = sorted(set(map(str, training.labels)))
    known = set(map(label_key, classes))
    if unknown := sorted(str(label) for label in set(testing.labels) if label_key(label) not in known):
        raise InputError(
            f"The test posts have labels that the training posts lack: {', '.join(unknown[:10])}. "
            f"The training labels are: {', '.join(classes)}."
        )
    check_prevalence(prevalence, harmful_classes(classes, settings.get("harmful")))
    if "defended" in settings:
        raise InputError("run trains both an undefended and a defended model, so `defended` cannot be set.")


def _posts_to_attack(testing: Dataset, limit: int, seed: int) -> Dataset:
    """Random posts, with the classes taking turns, so that a rare class is measured as well as it can be."""
    check_post_limit(limit)
    drawn: Counter[str] = Counter()
    turns = {}
    for row in np.random.default_rng(seed).permutation(len(testing)).tolist():
        drawn[testing.labels[row]] += 1
        turns[row] = drawn[testing.labels[row]]
    return testing.take(sorted(sorted(turns, key=turns.__getitem__)[:limit]))


def _facts(name: str | None, posts: Dataset, parts: Parts, attacked: Dataset, given_apart: bool) -> DataFacts:
    training, testing, seen = parts
    return DataFacts(
        name=name,
        rows=len(posts),
        train_rows=len(training),
        test_rows=len(testing),
        attacked_rows=len(attacked),
        classes=dict(Counter(map(str, posts.labels)).most_common()),
        flaws=posts.flaws,
        test_flaws=testing.flaws if given_apart else None,
        test_repeats_of_training=_repeats(training, testing) if given_apart else 0,
        is_sample=posts.texts == sample().texts,
        seen=seen,
    )


def _repeats(training: Dataset, testing: Dataset) -> int:
    groups = near_repeat_groups(training.texts + testing.texts)
    return int(np.isin(groups[len(training) :], groups[: len(training)]).sum())


def _file_name(data: DataSource) -> str | None:
    return Path(data).name if isinstance(data, str | os.PathLike) else None
