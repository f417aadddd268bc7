"""Any object with `predict_proba`, as an estimator."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from ghirbal.errors import InputError
from ghirbal.estimators.base import Estimator, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.scores import Scores, log_of

_CANNOT_LEARN = "Ghirbal cannot retrain an outside model. Put the defence around it with: harden --wrap"


def import_classifier(reference: str) -> Any:
    # As with `python -m`, a module in the working folder can be named.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return resolve_name(reference)
    except Exception as error:
        raise InputError(f"Cannot import {reference}: {type(error).__name__}: {error}") from error


@dataclass(eq=False, kw_only=True)
class Outside(Estimator):
    """Saving one keeps only its `module:object` name, which loading imports again."""

    kind = "outside"
    is_own = False
    reference: str | None = None

    @classmethod
    def of(cls, classifier: Any, reference: str | None = None) -> Self:
        if isinstance(classifier, type) or not callable(getattr(classifier, "predict_proba", None)):
            name = reference or f"A {type(classifier).__name__}"
            raise InputError(f"{name} is not a classifier: it must be an object with a predict_proba(texts) method.")
        estimator = cls(reference=reference)
        estimator.classifier_ = classifier
        return estimator

    def classes(self) -> Iterable[Any]:
        names: Iterable[Any] | None = getattr(self.classifier_, "classes_", None)
        return range(self._ask(["مرحبا"]).shape[-1]) if names is None else names

    def _ask(self, texts: list[str]) -> Scores:
        try:
            return np.asarray(self.classifier_.predict_proba(texts), np.float64)
        except Exception as error:
            raise InputError(f"predict_proba failed on a list of strings: {type(error).__name__}: {error}") from error

    def logits(self, texts: Texts, task: Task) -> Scores:
        posts = texts.prepared.texts()
        probabilities, shape = self._ask(posts), (len(posts), len(task.classes))
        if probabilities.shape != shape:
            raise InputError(f"predict_proba gave shape {probabilities.shape}; it must be {shape}: texts by classes.")
        if not ((probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=0.01)):
            raise InputError("predict_proba must give probabilities: no negatives or NaN, and rows that sum to 1.")
        return log_of(probabilities)

    def check(self) -> None:
        raise InputError(_CANNOT_LEARN)

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        raise InputError(_CANNOT_LEARN)

    def save(self, folder: Path) -> dict[str, Any]:
        if self.reference is None:
            raise InputError("An outside model is saved by name. Load it as ghirbal.load('module:object') first.")
        return {}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        self.classifier_: Any = import_classifier(str(self.reference))
