"""Optuna's Bayesian search over cross-validated models."""

import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import optuna
from optuna.trial import TrialState

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Targets
from ghirbal.evaluation.metrics import macro_f1
from ghirbal.experiments.train_test import TrainTest
from ghirbal.experiments.tune.space import Space
from ghirbal.progress import log
from ghirbal.workers import Run, Workers

# A fold's number, and the settings to train it with.
Fold = tuple[int, dict[str, Any]]

_RANDOM_TRIALS, _UNPRUNED_TRIALS = 8, 4
# If this many trials fail before any ends well, the fault is not in the values tried.
_HOPELESS_FAILURES = 5


@dataclass(frozen=True)
class Trial:
    """`state` is complete, pruned or failed. `scores` has the macro-F1 of each fold that was run."""

    settings: dict[str, Any]
    state: str
    scores: list[float]
    # The mean less the penalty times the standard deviation, for a complete trial.
    objective: float | None = None
    error: str | None = None


@contextmanager
def open_folds(
    splits: list[TrainTest], model: str, fixed: Mapping[str, Any], penalty: float, workers: Workers
) -> Iterator[Folds]:
    with workers.running(partial(_choose, splits, model)) as train:
        yield Folds(splits, model, fixed, penalty, train)


def _choose(splits: list[TrainTest], model: str, fold: Fold) -> Targets:
    number, settings = fold
    return splits[number].chosen(model, settings)


@dataclass(frozen=True)
class Folds:
    splits: list[TrainTest]
    model: str
    fixed: Mapping[str, Any]
    penalty: float
    train: Run[Fold, Targets]

    def run(self, settings: dict[str, Any], deadline: float, watched: optuna.Trial | None = None) -> Trial | None:
        """None if time ran out. Folds that were done earlier take no time."""
        scores: list[float] = []
        with closing(self._scores({**self.fixed, **settings}, deadline)) as coming:
            while len(scores) < len(self.splits):
                try:
                    scores.append(next(coming))
                except StopIteration:
                    return None
                except (ValueError, TypeError) as error:
                    return Trial(settings, "failed", scores, error=str(error))
                if watched and len(scores) < len(self.splits):
                    watched.report(float(np.mean(scores)), len(scores))
                    if watched.should_prune():
                        return Trial(settings, "pruned", scores)
        return Trial(settings, "complete", scores, float(np.mean(scores) - self.penalty * np.std(scores)))

    def _scores(self, settings: dict[str, Any], deadline: float) -> Generator[float]:
        """A cluster trains folds side by side. They are still judged in order, so the same trials are pruned."""
        waiting = [
            number for number, train_test in enumerate(self.splits) if not train_test.is_done(self.model, settings)
        ]
        with closing(self.train((number, settings) for number in waiting)) as trained:
            for number, train_test in enumerate(self.splits):
                if number in waiting:
                    if time.monotonic() > deadline:
                        return
                    train_test.keep(self.model, settings, next(trained)[1])
                yield macro_f1(train_test.targets, train_test.chosen(self.model, settings))


def search(folds: Folds, space: Space, trials: int, deadline: float, seed: int) -> Iterator[Trial]:
    """The same seed and scores give the same trials, so a search resumes by running again over stored scores."""
    study, any_complete = _study(seed), False
    for number in range(1, trials + 1):
        asked = study.ask()
        settings = {name: dimension.suggest(asked, name) for name, dimension in space.items()}
        # Whatever the budget, one trial finishes.
        trial = folds.run(settings, deadline if any_complete else np.inf, asked)
        if trial is None:
            return
        # Told as pruned, a failure steers the search away from its values.
        study.tell(asked, trial.objective, TrialState.PRUNED if trial.objective is None else TrialState.COMPLETE)
        any_complete |= trial.state == "complete"
        if not any_complete and number == min(trials, _HOPELESS_FAILURES):
            raise InputError(f"Every trial so far has failed. The last one said: {trial.error}")
        outcome = trial.error or f"macro-F1 {np.mean(trial.scores):.3f}"
        log.info(f"Trial {number} of {trials}, {trial.state}: {outcome}")
        yield trial


def _study(seed: int) -> optuna.Study:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=_RANDOM_TRIALS, seed=seed),
        # One fold is too noisy to judge by.
        pruner=optuna.pruners.MedianPruner(n_startup_trials=_UNPRUNED_TRIALS, n_warmup_steps=2),
    )
