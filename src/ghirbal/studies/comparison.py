"""`compare`: several models on the same posts, as in RADAR#'s Table 5."""

import copy
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ghirbal import hardening
from ghirbal.data import Dataset, Source, read
from ghirbal.errors import InputError
from ghirbal.evaluation import Evaluation, evaluate
from ghirbal.models import Model, create, harmful_classes, load, match_labels
from ghirbal.models.policy import Scores
from ghirbal.models.registry import TRAINABLE
from ghirbal.progress import log
from ghirbal.studies.answers import Answer, Breach, Changes, breaches, changes_between
from ghirbal.studies.size import count_parameters


@dataclass(frozen=True, kw_only=True)
class Entry:
    """None is unknown. `roc_auc` is of harmful against harmless posts, or else the mean over the classes."""

    name: str
    kind: str
    evaluation: Evaluation
    roc_auc: float | None
    training_seconds: float | None
    seconds_per_post: float
    parameters: int | None
    breaches: list[Breach]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The first model is the one in service: `changes` are from it to each of the others."""

    format: int = 1
    posts: int
    must_posts: int
    models: list[Entry]
    changes: list[Changes]

    @property
    def candidates(self) -> list[Entry]:
        return self.models[1:] or self.models

    @property
    def passed(self) -> bool:
        """Whether every candidate gets all the must-catch and must-allow posts right."""
        return not any(entry.breaches for entry in self.candidates)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"passed": self.passed}


def compare(
    models: Sequence[Any] | Mapping[str, Any],
    data: Source,
    *,
    must: Source | None = None,
    train: Source | None = None,
    harmful: Sequence[str] | None = None,
    label_map: Mapping[str, str] | None = None,
    exact: bool = False,
    seed: int = 0,
    **settings: Any,
) -> Comparison:
    """Measure models, given in a list or by name, on the same posts.

    A kind of model, such as `linear`, is first trained on `train`, with those of the settings that it has.
    `must` holds posts labelled catch or allow.
    """
    posts, musts, sources = read(data), None if must is None else read(must), _named(models)
    if not len(posts):
        raise InputError("There are no posts to compare the models on.")
    opened = _opened(sources, train, settings | {"harmful": harmful, "seed": seed}, set(settings))
    entries, answers = [], {}
    for name, found in opened.items():
        log.info(f"Scoring with {name}")
        model = _judging(found.exact() if exact else found, harmful)
        entry, answers[name] = _measure(name, model, posts, label_map, seed)
        entries.append(replace(entry, breaches=breaches(model, musts, label_map)) if musts else entry)
    first, *others = answers
    changes = [changes_between(first, name, answers, posts, seed) for name in others]
    return Comparison(posts=len(posts), must_posts=len(musts or ()), models=entries, changes=changes)


def _named(models: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(models, str | PathLike | Model) or not models:
        raise InputError("Give a list of models to compare.")
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    names = [str(m) if isinstance(m, str | PathLike) else getattr(m, "kind", type(m).__name__) for m in models]
    numbered = [name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]
    return dict(zip(numbered, models, strict=True))


def _opened(
    sources: dict[str, Any], train: Source | None, settings: dict[str, Any], given: set[str]
) -> dict[str, Model]:
    """Saved models are opened, and all settings checked, before anything is trained."""
    kinds = {name: kind for name, kind in sources.items() if isinstance(kind, str) and kind in TRAINABLE}
    if train is None and (untrained := [kind for kind in kinds.values() if not Path(kind).exists()]):
        raise InputError(f"{untrained[0]} is a kind of model, not a saved one. To train it first, add --train FILE.")
    kinds = kinds if train is not None else {}
    taken = {name: _settings_for(kind, settings) for name, kind in kinds.items()}
    if unused := sorted(given.difference(*taken.values())):
        raise InputError(f"No model that is trained here has the setting {unused[0]!r}.")
    opened = {name: load(source) for name, source in sources.items() if name not in kinds}
    posts = None if train is None else read(train)
    for name, kind in kinds.items() if posts else ():
        log.info(f"Training {name}")
        opened[name] = hardening.train(posts or [], kind, **taken[name])
    return {name: opened[name] for name in sources}


def _settings_for(kind: str, settings: dict[str, Any]) -> dict[str, Any]:
    known = {*create(kind).get_params(), "rounds"}
    return {name: value for name, value in settings.items() if name.partition(".")[0] in known}


def _judging(model: Model, harmful: Sequence[str] | None) -> Model:
    """Thresholds that were set for other harmful classes mean nothing for these."""
    classes = model.policy_.harmful if harmful is None else harmful_classes(model.classes_, harmful)
    if classes == model.policy_.harmful:
        return model
    changed = copy.copy(model)
    changed.policy_ = replace(model.policy_, harmful=classes, review_above=1.0, block_above=1.0)
    return changed


def _measure(
    name: str, model: Model, posts: Dataset, label_map: Mapping[str, str] | None, seed: int
) -> tuple[Entry, list[Answer]]:
    # Models may spell their classes differently, so answers are given in the data's own labels.
    spelt = dict(zip(match_labels(model.classes_, posts.labels, label_map).tolist(), posts.labels, strict=True))
    names = [spelt.get(position, str(own)) for position, own in enumerate(model.classes_)]
    # The first call loads kernels and weights.
    model.predict_proba(posts.texts[:1])
    start, probabilities = time.perf_counter(), model.predict_proba(posts.texts)
    seconds = time.perf_counter() - start
    evaluation = evaluate(_remembering(model, posts.texts, probabilities), posts, label_map=label_map, seed=seed)
    entry = Entry(
        name=name,
        kind=model.kind,
        evaluation=evaluation,
        roc_auc=_roc_auc(evaluation),
        training_seconds=getattr(model, "training_seconds_", None),
        seconds_per_post=seconds / len(posts),
        parameters=count_parameters(model),
        breaches=[],
    )
    return entry, Answer.all_of(model, probabilities, names)


def _remembering(model: Model, texts: list[str], probabilities: Scores) -> Model:
    """A copy that looks these posts up instead of scoring them again."""
    rows, remembering = {text: row for row, text in enumerate(texts)}, copy.copy(model)
    vars(remembering)["predict_proba"] = lambda asked: probabilities[[rows[text] for text in asked]]
    return remembering


def _roc_auc(evaluation: Evaluation) -> float | None:
    if evaluation.detection and evaluation.detection.curve:
        return evaluation.detection.curve.roc_auc
    areas = [scores.curve.roc_auc for scores in evaluation.per_class.values() if scores.curve]
    return float(np.mean(areas)) if areas else None
