"""What word vectors add to the linear model: a logistic model's scores, blended into the n-grams' margins."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from ghirbal.estimators.scores import Scores, Targets, per_class
from numpy.typing import NDArray

from ghirbal.estimators.linear.estimator import Linear
from ghirbal.estimators.pooled.word_table import WordTable
from ghirbal.text.packed import Packed
from ghirbal.vectors.kernels import Floats

if TYPE_CHECKING:
    from ghirbal.estimators.examples import Training

LOGISTIC_COST = 3.0


def fit_logistic(features: Floats, targets: Targets, weights: Scores, classes: int, cost: float) -> Scores:
    """One column for each class: its weights, then its intercept. A class without posts gets zeros."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(alpha=1 / cost, max_iter=1000).fit(features.astype(np.float64), targets, weights)
    coefficients = np.zeros((features.shape[1] + 1, classes))
    coefficients[:, fitted.classes_] = per_class(np.vstack([fitted.coef_.T, fitted.intercept_]))
    return coefficients


def logistic_scores(coefficients: Scores, features: Floats) -> Scores:
    scores: Scores = features.astype(np.float64) @ coefficients[:-1] + coefficients[-1]
    return scores


@dataclass(frozen=True)
class Blend:
    table: WordTable
    coefficients: Scores

    def scores(self, texts: Packed) -> Scores:
        return logistic_scores(self.coefficients, self.table.pool(texts))

    def save(self, folder: Path) -> dict[str, Any]:
        np.save(folder / "blend.npy", self.coefficients)
        return self.table.save(folder)

    @classmethod
    def load(cls, folder: Path, state: dict[str, Any]) -> Self:
        return cls(WordTable.load(folder, state), np.load(folder / "blend.npy"))


class Blender:
    """Fits a blend on any rows of the training posts, which it pools once."""

    def __init__(self, model: Linear, training: Training, prepared: list[str]) -> None:
        self._model, self._training = model, training
        earlier: Blend | None = getattr(model, "blend_", None)
        self._table = WordTable.for_model(model, earlier.table if earlier else None)
        self._features = self._table.features(prepared)

    def fit(self, rows: NDArray[np.int64]) -> Blend:
        model = self._model
        rows, weights = self._training.balanced(rows, model.balance, model.seed)
        targets = self._training.targets[rows]
        coefficients = fit_logistic(self._features[rows], targets, weights, len(model.classes_), LOGISTIC_COST)
        return Blend(self._table, model.vector_weight * coefficients)
