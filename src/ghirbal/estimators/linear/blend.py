"""What word vectors add to the linear model: a logistic model's scores, blended into the n-grams' margins."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.base import Task
from ghirbal.estimators.examples import Training
from ghirbal.estimators.pooled.logistic import LOGISTIC_COST, fit_logistic, logistic_scores
from ghirbal.estimators.pooled.word_table import WordTable
from ghirbal.estimators.scores import Scores
from ghirbal.text.packed import Packed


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

    def __init__(
        self, vectors: str, held: WordTable | None, weight: float, training: Training, prepared: list[str], task: Task
    ) -> None:
        self._weight, self._training, self._task = weight, training, task
        self._table = WordTable.named(vectors, held)
        self._features = self._table.features(prepared)

    def fit(self, rows: NDArray[np.int64]) -> Blend:
        training = self._training
        rows, weights = training.balanced(rows, self._task.balance, self._task.seed)
        fitted = fit_logistic(self._features[rows], training.labels[rows], weights, training.classes, LOGISTIC_COST)
        return Blend(self._table, self._weight * fitted)
