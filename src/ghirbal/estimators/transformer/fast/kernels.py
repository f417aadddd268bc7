"""The steps of a BERT layer. Each treats every token alone, so that no score depends on its batch."""

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.transformer.fast.layout import Floats
from ghirbal.estimators.transformer.fast.tile import COLUMNS, ROWS, multiply_tile
from ghirbal.jit import vectorised

# Rows with two int16 values in each int32, each row's scale, and the product of each row's halves.
Quantised = tuple[NDArray[np.int32], Floats, NDArray[np.int32]]

_ONE, _HALF, _ZERO = np.float32(1), np.float32(0.5), np.float32(0)
# With rows of this length no sum of two values overflows int16 and, by Cauchy-Schwarz, no product overflows int32.
_ROW_LENGTH = np.float32(16_383)
# Abramowitz and Stegun 7.1.28, highest power first: erf to within 3e-7, with no exponential.
_ERF = tuple(np.float32(c) for c in (4.30638e-5, 2.765672e-4, 1.520143e-4, 9.2705272e-3, 4.22820123e-2, 7.05230784e-2))
_EXP = tuple(np.float32(1 / factorial) for factorial in (120, 24, 6, 2, 1))
# The weights that stay in the second-level cache while the inputs pass by.
_BLOCK_BYTES = 100_000


@vectorised
def quantise(rows: Floats, integers: NDArray[np.int16], scales: Floats, halves: NDArray[np.int32]) -> None:
    for row in range(len(rows)):
        squares = np.float32(1e-30)
        for column in range(rows.shape[1]):
            squares += rows[row, column] * rows[row, column]
        scales[row] = np.sqrt(squares) / _ROW_LENGTH
        factor = _ONE / scales[row]
        for column in range(rows.shape[1]):
            integers[row, column] = np.int32(np.rint(rows[row, column] * factor))
        first, second, total = integers[row], integers[row, integers.shape[1] // 2 :], np.int32(0)
        for column in range(len(second)):
            total = np.int32(total + first[column] * second[column])
        halves[row] = total


@vectorised
def multiply(inputs: Quantised, weights: Quantised, bias: Floats, out: Floats) -> None:
    height, depth = inputs[0].shape
    block = COLUMNS * max(1, _BLOCK_BYTES // (4 * COLUMNS * depth))
    for start in range(0, out.shape[1], block):
        for top in range(0, height, ROWS):
            for left in range(start, min(start + block, out.shape[1]), COLUMNS):
                multiply_tile(inputs, weights, (bias, out), top, left)


@vectorised
def gelu(rows: Floats) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            value = rows[row, column]
            size, series = min(abs(value) * np.float32(0.5**0.5), np.float32(6)), _ZERO
            for coefficient in _ERF:
                series = (series + coefficient) * size
            rows[row, column] = max(value, _ZERO) - _HALF * abs(value) / (_ONE + series) ** 16


@vectorised
def add_and_normalise(rows: Floats, added: Floats, weight: Floats, bias: Floats, epsilon: float) -> None:
    width = rows.shape[1]
    for row in range(len(rows)):
        total, squares = _ZERO, _ZERO
        for column in range(width):
            rows[row, column] += added[row, column]
            total += rows[row, column]
        mean = np.float32(total / width)
        for column in range(width):
            squares += (rows[row, column] - mean) ** 2
        factor = np.float32(1 / np.sqrt(squares / width + epsilon))
        for column in range(width):
            rows[row, column] = (rows[row, column] - mean) * factor * weight[column] + bias[column]


@vectorised
def softmax_down(scores: Floats, largest: Floats, totals: Floats) -> None:
    """A softmax down each column, so that the loops run along long rows. `totals` starts at zero."""
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            # exp(x) is exp(x / 64) ** 64, and there the series is short.
            small, series = max(scores[row, column] - largest[column], np.float32(-30)) / np.float32(64), _ZERO
            for coefficient in _EXP:
                series = (series + coefficient) * small
            scores[row, column] = (_ONE + series) ** 64
            totals[column] += scores[row, column]
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            scores[row, column] /= totals[column]
