"""The embeddings while they learn. A step touches few of the rows, so they take Adagrad steps of their own."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.chars.reader import Columns
from ghirbal.estimators.chars.weights import Floats, add_rows
from ghirbal.jit import vectorised
from ghirbal.text.packed import Offsets

# Gradients well below this move a new row little, so that posts which are right already teach it nothing.
_LEAST_GRADIENT = 0.03


class Table:
    def __init__(self, features: int, dim: int, rate: float, seed: int) -> None:
        self.rows = 0.003 * np.random.default_rng(seed).standard_normal((features + 1, dim), np.float32)
        self._squares, self._rate = np.full(features + 1, _LEAST_GRADIENT**2, np.float32), rate
        self._ones = np.ones(features + 1, np.float32)

    def sums(self, columns: Columns, words: Offsets) -> Floats:
        return add_rows(columns, words, self.rows, self._ones)

    def learn(self, columns: Columns, words: Offsets, gradients: Floats) -> None:
        _step(columns, words, gradients, self._rate, self.rows, self._squares)

    def rounded(self) -> tuple[NDArray[np.int8], Floats]:
        """A byte for each number, and a scale for each row."""
        scales = np.maximum(np.abs(self.rows).max(axis=1), 1e-12) / 127
        return np.rint(self.rows / scales[:, None]).astype(np.int8), scales


@vectorised
def _step(columns: Columns, words: Offsets, gradients: Floats, rate: float, rows: Floats, squares: Floats) -> None:
    for word, gradient in enumerate(gradients):
        if words[word] == words[word + 1]:
            continue
        size = np.float32(0)
        for at in range(len(gradient)):
            size += gradient[at] * gradient[at]
        for column in columns[words[word] : words[word + 1]]:
            squares[column] += size
            row, step = rows[column], np.float32(rate) / np.sqrt(squares[column])
            for at in range(len(gradient)):
                row[at] -= step * gradient[at]
