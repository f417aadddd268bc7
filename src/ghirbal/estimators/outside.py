"""Any object with `predict_proba`, as a Ghirbal model."""

import sys
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from ghirbal.estimators.scores import Scores, log_of

from ghirbal.errors import InputError
from ghirbal.models.labels import harmful_classes
from ghirbal.models.model import Model
from ghirbal.models.policy import Policy
from ghirbal.text import get_profile
from ghirbal.text.packed import Packed

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training

_CANNOT_LEARN = "Ghirbal cannot retrain an outside model. Put the defence around it with: harden --wrap"


def _import_classifier(reference: str) -> Any:
    # As with `python -m`, a module in the working folder can be named.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return resolve_name(reference)
    except Exception as error:
        raise InputError(f"Cannot import {reference}: {type(error).__name__}: {error}") from error


@dataclass(eq=False, kw_only=True)
class Outside(Model):
    """Saving one keeps only its `module:object` name, which loading imports again."""

    kind = "outside"
    reference: str | None = None

    @classmethod
    def named(cls, reference: str) -> Self:
        return cls.of(_import_classifier(reference), reference)

    @classmethod
    def of(cls, classifier: Any, reference: str | None = None) -> Self:
        if isinstance(classifier, type) or not callable(getattr(classifier, "predict_proba", None)):
            name = reference or f"A {type(classifier).__name__}"
            raise InputError(f"{name} is not a classifier: it must be an object with a predict_proba(texts) method.")
        model = cls(defended=False, reference=reference)
        model.classifier_ = classifier
        names = getattr(classifier, "classes_", None)
        model.classes_ = np.arange(model._ask(["مرحبا"]).shape[-1]) if names is None else np.array(list(names))
        model.profile_, model.policy_ = get_profile("none"), Policy(harmful_classes(model.classes_))
        return model

    def _ask(self, texts: list[str]) -> Scores:
        try:
            return np.asarray(self.classifier_.predict_proba(texts), np.float64)
        except Exception as error:
            raise InputError(f"predict_proba failed on a list of strings: {type(error).__name__}: {error}") from error

    def _logits(self, prepared: Packed, guessing: bool = True) -> Scores:
        texts = prepared.texts()
        probabilities, shape = self._ask(texts), (len(texts), len(self.classes_))
        if probabilities.shape != shape:
            raise InputError(f"predict_proba gave shape {probabilities.shape}; it must be {shape}: texts by classes.")
        if not ((probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=0.01)):
            raise InputError("predict_proba must give probabilities: no negatives or NaN, and rows that sum to 1.")
        return log_of(probabilities)

    def trainable_copy(self) -> Self:
        raise InputError(_CANNOT_LEARN)

    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        raise InputError(_CANNOT_LEARN)

    def _save(self, folder: Path) -> dict[str, Any]:
        if self.reference is None:
            raise InputError("An outside model is saved by name. Load it as ghirbal.load('module:object') first.")
        return {}

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        self.classifier_: Any = _import_classifier(str(self.reference))
