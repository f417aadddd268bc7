"""`tune`: search for a model's settings, and see how much they matter."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ghirbal.data import Dataset, DataSource, check_trainable, fold_numbers, near_repeat_groups, trainable
from ghirbal.data.filters import drop_posts
from ghirbal.errors import InputError
from ghirbal.estimators.settings import plain
from ghirbal.experiments.store import Store
from ghirbal.experiments.train_test import TrainTest
from ghirbal.experiments.tune.effects import Effect, effects
from ghirbal.experiments.tune.space import is_number, read_space
from ghirbal.files import StrPath
from ghirbal.models import create
from ghirbal.models.keywords import ExperimentKeywords
from ghirbal.registry import import_object
from ghirbal.workers import Workers

if TYPE_CHECKING:
    from ghirbal.experiments.tune.search import Folds, Trial

CHANGES = (-0.2, -0.1, 0.1, 0.2)
# The rest of a time budget is for the defaults and the sensitivity.
_SEARCH_SHARE = 0.7


@dataclass(frozen=True)
class Nudge:
    """The best trial with one setting moved by a share. `trial` is None if time ran out."""

    setting: str
    change: float
    value: float
    trial: Trial | None


@dataclass(frozen=True, kw_only=True)
class Tuning:
    format: int = 1
    model: str
    posts: int
    folds: int
    penalty: float
    fixed: dict[str, Any]
    best: Trial
    defaults: Trial | None
    trials: list[Trial]
    out_of_time: bool
    importance: list[Effect]
    interactions: list[Effect]
    sensitivity: list[Nudge]

    @property
    def settings(self) -> dict[str, Any]:
        """What to give `ghirbal.train`."""
        return self.fixed | self.best.settings

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"settings": self.settings}


def tune(
    data: DataSource,
    model: str = "linear",
    *,
    space: Mapping[str, Any] | StrPath | None = None,
    trials: int = 30,
    seconds: float | None = None,
    folds: int = 5,
    penalty: float = 0.5,
    sensitivity: bool = True,
    drop: Sequence[str] = (),
    output: StrPath | None = None,
    seed: int = 0,
    ray: str | None = None,
    **fixed: Unpack[ExperimentKeywords],
) -> Tuning:
    """Search for the settings with the best macro-F1 in cross-validation.

    Args:
        data: Labelled posts: a file, or anything else that `read` takes.
        model: The kind of model, such as `linear`, `transformer` or `radar`.
        space: The settings to search and their ranges, or a file of them. Each kind of model has a default.
        trials: The most sets of settings to try.
        seconds: A time budget for the whole job.
        folds: The folds of cross-validation.
        penalty: A trial scores its folds' mean, less this many times their standard deviation.
        sensitivity: Also measure how much each setting matters.
        drop: Filters for the training posts: `not-arabic`, `duplicate` or `short`.
        output: A folder for the work, which lets a stopped job resume.
        seed: The same seed gives the same result.
        ray: A Ray cluster to work on: HOST:PORT, or "local".
        **fixed: Settings of the model to fix, which takes them out of the space.
    """
    start, search = time.monotonic(), import_object("ghirbal.experiments.tune.search")
    if trials < 1 or not 0 <= penalty < np.inf or not (seconds is None or seconds > 0):
        raise InputError("Give at least one trial, a penalty from 0 up, and a time budget above 0.")
    create(model, **fixed)
    dimensions = {name: values for name, values in read_space(model, space).items() if name not in fixed}
    if not dimensions:
        raise InputError("Every setting of the space is fixed, so there is nothing to search.")
    create(model, **dict.fromkeys(dimensions, 0))
    # Fitted weights would undo the ones that are tried.
    fixed = ({"fit_weights": False} if dimensions.keys() & {"cnn_weight", "weights"} else {}) | fixed
    posts, budget = trainable(data), seconds or np.inf
    splits = _splits(posts, folds, drop, output, seed)
    with search.open_folds(splits, model, {"seed": seed} | fixed, penalty, Workers(1, ray)) as runner:
        done = list(search.search(runner, dimensions, trials, start + _SEARCH_SHARE * budget, seed))
        best = max(done, key=lambda trial: -np.inf if trial.objective is None else trial.objective)
        defaults = runner.run({}, start + budget)
        nudges = list(_nudges(runner, best, start + budget)) if sensitivity else []
    scored = [trial for trial in done if trial.state != "failed"]
    found = effects(dimensions, [trial.settings for trial in scored], _estimates(scored), seed)
    return Tuning(
        model=model,
        posts=len(posts),
        folds=folds,
        penalty=penalty,
        fixed=plain(fixed),
        best=best,
        defaults=defaults,
        trials=done,
        out_of_time=len(done) < trials or defaults is None or any(nudge.trial is None for nudge in nudges),
        importance=[effect for effect in found if len(effect.settings) == 1],
        interactions=[effect for effect in found if len(effect.settings) == 2],
        sensitivity=nudges,
    )


def _splits(posts: Dataset, folds: int, drop: Sequence[str], folder: StrPath | None, seed: int) -> list[TrainTest]:
    check_trainable(posts.labels)
    label, fewest = Counter(posts.labels).most_common()[-1]
    if fewest < folds:
        raise InputError(f"The class {label!r} has {fewest} posts, too few for {folds} folds. Use fewer with --folds.")
    numbers, store = fold_numbers(posts.labels, near_repeat_groups(posts.texts), folds, seed), Store(folder)
    if len(set(numbers)) < folds:
        raise InputError(f"There are too few different posts for {folds} folds. Use fewer with --folds.")
    parts = ([posts.take(np.flatnonzero(side)) for side in (numbers != fold, numbers == fold)] for fold in range(folds))
    return [TrainTest(drop_posts(train, drop), test, store) for train, test in parts]


def _nudges(runner: Folds, best: Trial, deadline: float) -> Iterator[Nudge]:
    """A whole number is rounded, and a change that leaves the value as it was is left out."""
    for name, value in best.settings.items():
        for change in CHANGES if is_number(value) else ():
            moved = round(value * (1 + change)) if isinstance(value, int) else float(f"{value * (1 + change):.4g}")
            if moved != value:
                yield Nudge(name, change, moved, runner.run(best.settings | {name: moved}, deadline))


def _estimates(trials: list[Trial]) -> list[float]:
    """Each trial's mean. A pruned trial's allows for how hard the folds that it ran are."""
    usual = np.mean([trial.scores for trial in trials if trial.state == "complete"], axis=0)
    return [float(np.mean(trial.scores - usual[: len(trial.scores)]) + usual.mean()) for trial in trials]
