"""The default model: a linear classifier over character and word n-grams."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ghirbal.models.base import Model
from ghirbal.models.ngrams import Vocabulary
from ghirbal.models.policy import Scores
from ghirbal.models.tfidf import Tfidf
from ghirbal.text.packed import Packed

if TYPE_CHECKING:
    from ghirbal.models.training import HeldOut, Training

_FILE = "linear.safetensors"
# Each part is held out in turn, so every post serves for calibration and the final model learns from all.
_PARTS = 5


@dataclass(eq=False, kw_only=True)
class Linear(Model):
    kind = "linear"
    # The SVM's C, and how much word features count beside character features.
    cost: float = 0.1
    word_weight: float = 0.5

    def _learn(self, training: "Training", prepared: list[str]) -> "HeldOut":
        from ghirbal.models.training import HeldOut

        self.tfidf_ = Tfidf.fit(prepared, squeeze=self.defended)
        features = self.tfidf_.matrix(prepared)
        rows, logits = [], []
        for part in range(_PARTS):
            train, held = training.split(part, _PARTS)
            weights, intercept = self._solve(features, training, train)
            rows.append(held)
            logits.append(_per_class(features[held] @ weights + intercept))
        self.weights_, self.intercept_ = self._solve(features, training, np.arange(len(prepared)))
        return HeldOut(np.concatenate(rows), np.concatenate(logits))

    def _solve(self, features: Any, training: "Training", rows: NDArray[np.int64]) -> tuple[Any, Any]:
        from ghirbal.models.svm import fit_svm

        rows, weights = training.balanced(rows, self.balance, self.seed)
        scales = np.where(self.tfidf_.vocabulary.is_word(), self.word_weight, 1.0)
        targets, worth = training.targets[rows], training.weights[rows]
        return fit_svm(features[rows], targets, weights, worth, scales, self.cost, self.seed)

    def _logits(self, prepared: Packed) -> Scores:
        return _per_class(self.tfidf_.times(prepared, self.weights_) + self.intercept_)

    def _save(self, folder: Path) -> dict[str, Any]:
        arrays = {"hashes": self.tfidf_.vocabulary.hashes, "idf": self.tfidf_.signed_idf}
        save_file(arrays | {"weights": self.weights_, "intercept": self.intercept_}, folder / _FILE)
        return {"squeeze": self.tfidf_.squeeze}

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        arrays = load_file(folder / _FILE)
        self.tfidf_ = Tfidf(Vocabulary.of(arrays["hashes"]), arrays["idf"], state["squeeze"])
        self.weights_, self.intercept_ = arrays["weights"], arrays["intercept"]


def _per_class(margins: Scores) -> Scores:
    """Two classes share one margin."""
    return np.hstack([-margins, margins]) / 2 if margins.shape[1] == 1 else margins
