"""Exact nearest neighbours at a quarter of the memory traffic.

A search is bound by reading the matrix. So it reads an 8-bit copy, whose error is known, and works out true cosines
only for the rows that could still be among the best.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.jit import tight_kernel
from ghirbal.vectors.kernels import Floats
from ghirbal.vectors.simd import WIDTH, load, multiply_add, padded_zeros, prefetch, spread, total
from ghirbal.workers import Workers, cores

_CACHED_ROWS = 512
_ROWS_A_THREAD = 200_000
_ROWS_AHEAD = 8


def unit(vectors: Floats) -> Floats:
    """Scaled to length one; a zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    if not np.isfinite(lengths).all():
        raise InputError("The vector set is damaged: it holds values that are not finite. Restore it from a copy.")
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), np.float32)


@dataclass(frozen=True)
class Sketch:
    """`codes[i] * scales[i]` is row `i`'s unit vector, with each cell rounded by half a step at most."""

    codes: NDArray[np.int8]
    scales: Floats

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        codes, scales = padded_zeros(len(matrix), matrix.shape[1], np.int8), np.empty(len(matrix), np.float32)
        for start in range(0, len(matrix), _CACHED_ROWS):
            rows = slice(start, start + _CACHED_ROWS)
            directions = unit(matrix[rows])
            scales[rows] = np.abs(directions).max(axis=1, initial=1e-20) / 127
            codes[rows, : matrix.shape[1]] = np.rint(directions / scales[rows, None])
        return cls(codes, scales)

    def nearest(self, matrix: Floats, query: Floats, count: int) -> tuple[NDArray[np.int64], Floats]:
        """The rows with the greatest cosines to the query, and those cosines."""
        query = unit(query)
        floors, ceilings = self._bounds(query)
        # Each group's best floor belongs to another row, so `count` rows are sure to reach the cut.
        groups = np.maximum.reduceat(floors, np.arange(0, len(matrix), max(1, len(matrix) // (64 * count))))
        rows = np.flatnonzero(ceilings >= np.sort(groups)[-min(count, len(groups))])
        parts = np.array_split(rows, len(rows) // _CACHED_ROWS + 1)
        cosines = np.concatenate([unit(matrix[part]) @ query for part in parts])
        best = np.argsort(-cosines, kind="stable")[:count]
        return rows[best], cosines[best]

    def _bounds(self, query: Floats) -> Floats:
        """The least and the most that each row's cosine can be."""
        padded, bounds = padded_zeros(1, len(query)), np.empty((2, len(self.codes)), np.float32)
        padded[0, : len(query)] = query
        scan = partial(_scan, self.codes, self.scales, padded, 0.51 * float(np.abs(query).sum()), bounds)
        threads = min(cores(), len(self.codes) // _ROWS_A_THREAD + 1)
        cuts = [len(self.codes) * thread // threads for thread in range(threads + 1)]

        def scan_part(at: int) -> None:
            scan(cuts[at], cuts[at + 1])

        with Workers(threads).running(scan_part) as run:
            list(run(range(threads)))
        return bounds

    def write(self, folder: Path) -> None:
        np.save(folder / "codes.npy", self.codes)
        np.save(folder / "scales.npy", self.scales)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*(np.asarray(np.load(folder / name, mmap_mode="r")) for name in ("codes.npy", "scales.npy")))

    def fits(self, matrix: Floats) -> bool:
        rows, columns = matrix.shape
        shapes = (self.codes.shape, self.scales.shape) == ((rows, columns + -columns % WIDTH), (rows,))
        return shapes and self.codes.dtype == np.int8 and self.scales.dtype == matrix.dtype == np.float32


@tight_kernel
def _scan(
    codes: NDArray[np.int8], scales: Floats, query: Floats, error: float, bounds: Floats, start: int, end: int
) -> None:
    for row in range(start, end):
        products, ahead = spread(0), min(row + _ROWS_AHEAD, end - 1)
        for column in range(0, codes.shape[1], WIDTH):
            prefetch(codes, ahead, column)
            products = multiply_add(load(codes, row, column), load(query, 0, column), products)
        estimate = total(products)
        bounds[0, row], bounds[1, row] = (estimate - error) * scales[row], (estimate + error) * scales[row]
