"""The encoder with int16 products. It pads nothing, and in the last layer computes only what the head reads."""

import math
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ghirbal.estimators.neural.pieces import Window
from ghirbal.estimators.transformer.fast import kernels
from ghirbal.estimators.transformer.fast.layout import Affine, Floats, Layer, Layout, Shape, fused
from ghirbal.estimators.transformer.fast.tile import COLUMNS, ROWS

_FILE = "int16.safetensors"
_BATCH_TOKENS = 384
_CACHE_LINE = 64


class Dense(NamedTuple):
    """A dense layer, with its weights in the order that tiles read them."""

    panels: NDArray[np.int32]
    scales: Floats
    halves: NDArray[np.int32]
    bias: Floats

    @classmethod
    def of(cls, layer: Affine) -> Self:
        pairs, scales, halves = _quantised(layer.weight, COLUMNS)
        panels = pairs.reshape(len(pairs) // COLUMNS, COLUMNS, 2, -1).transpose(0, 3, 2, 1)
        return cls(panels.flatten(), scales, halves, layer.bias)

    def __call__(self, rows: Floats) -> Floats:
        inputs, width = _quantised(rows, ROWS), len(self.bias)
        out = _aligned((len(inputs[0]), len(self.scales)), np.float32)
        bias = self.bias if width == len(self.scales) else np.resize(self.bias, len(self.scales))
        kernels.multiply(inputs, self[:3], bias, out)
        return np.ascontiguousarray(out[: len(rows), :width])


class Block(NamedTuple):
    project: Dense
    mix: Dense
    mix_norm: Affine
    expand: Dense
    contract: Dense
    norm: Affine

    @classmethod
    def of(cls, layer: Layer, heads: int) -> Self:
        temper = np.float32((len(layer.query.bias) // heads) ** -0.5)
        project = fused(Affine(layer.query.weight * temper, layer.query.bias * temper), layer.key, layer.value)
        project_, mix, expand, contract = map(Dense.of, (project, layer.mix, layer.expand, layer.contract))
        return cls(project_, mix, layer.mix_norm, expand, contract, layer.norm)


class Int16Encoder:
    def __init__(self, folder: Path, shape: Shape, threads: int) -> None:
        self._shape, self._threads, arrays = shape, threads, load_file(folder / _FILE)
        self._words, self._word_scales, self._positions = (arrays[name] for name in ("words", "scales", "positions"))
        self._norm: Affine = _read_part(Affine, "norm", arrays)
        self._blocks = [
            Block(*(_read_part(kind, f"{number}.{name}", arrays) for name, kind in Block.__annotations__.items()))
            for number in range(shape.layers)
        ]
        # Freeing one large block teaches glibc to keep smaller ones, which saves a page fault for every 4 kB of work.
        np.empty(30_000_000, np.uint8)

    @staticmethod
    def convert(layout: Layout, folder: Path) -> None:
        words, scales, _ = _quantised(layout.words, 1)
        parts: dict[str, Any] = {"norm": layout.norm}
        for number, layer in enumerate(layout.layers):
            parts |= {f"{number}.{name}": part for name, part in Block.of(layer, layout.shape.heads)._asdict().items()}
        arrays = {f"{name}.{field}": array for name, part in parts.items() for field, array in part._asdict().items()}
        save_file(
            arrays | {"words": words.view(np.int16), "scales": scales, "positions": layout.positions}, folder / _FILE
        )

    def batches(self, lengths: Sequence[int]) -> list[list[int]]:
        """Equal shares of the tokens, as many as keep every thread busy to the end."""
        ends = np.cumsum(lengths)
        count = self._threads * -(-ends[-1] // (self._threads * _BATCH_TOKENS))
        shares = (ends - np.divide(lengths, 2)) * count // ends[-1]
        return [batch.tolist() for batch in np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(shares)) + 1)]

    def states(self, windows: Sequence[Window]) -> Sequence[Floats]:
        bounds, rows = np.cumsum([0, *map(len, windows)]).tolist(), self._embed(windows)
        for block in self._blocks:
            rows = self._apply(block, rows, bounds, first_only=block is self._blocks[-1] and not self._shape.pools)
        return np.split(rows, bounds[1:-1] if self._shape.pools else len(windows))

    def _embed(self, windows: Sequence[Window]) -> Floats:
        ids = np.concatenate(windows)
        words = self._words[ids, : self._positions.shape[1]] * self._word_scales[ids, None]
        return self._normalised(
            self._norm, words, np.concatenate([self._positions[: len(window)] for window in windows])
        )

    def _apply(self, block: Block, rows: Floats, bounds: list[int], first_only: bool) -> Floats:
        projected, attended = block.project(rows).reshape(len(rows), 3, self._shape.heads, -1), np.empty_like(rows)
        for start, end in pairwise(bounds):
            _attend(projected[start:end], attended[start : start + 1 if first_only else end])
        if first_only:
            rows, attended = rows[bounds[:-1]], attended[bounds[:-1]]
        rows = self._normalised(block.mix_norm, block.mix(attended), rows)
        kernels.gelu(expanded := block.expand(rows))
        return self._normalised(block.norm, block.contract(expanded), rows)

    def _normalised(self, norm: Affine, rows: Floats, added: Floats) -> Floats:
        kernels.add_and_normalise(rows, added, norm.weight, norm.bias, self._shape.epsilon)
        return rows


def _attend(projected: Floats, out: Floats) -> None:
    """Attention within one window, for as many of its first tokens as `out` has rows."""
    queries, keys, values = projected.transpose(1, 2, 0, 3)
    scores = np.empty((len(projected), len(keys), len(out)), np.float32)
    np.matmul(keys, queries[:, : len(out)].transpose(0, 2, 1), out=scores.transpose(1, 0, 2))
    flat = scores.reshape(len(projected), -1)
    kernels.softmax_down(flat, flat.max(axis=0), np.zeros(flat.shape[1], np.float32))
    np.matmul(scores.transpose(1, 2, 0), values, out=out.reshape(len(out), len(keys), -1).transpose(1, 0, 2))


def _quantised(rows: Floats, multiple: int) -> kernels.Quantised:
    """With zeros up to a multiple of rows, and up to two halves of whole pairs."""
    height, width = rows.shape
    integers = np.empty((height + -height % multiple, width + -width % 4), np.int16)
    integers[height:], integers[:, width:] = 0, 0
    scales, halves = np.zeros(len(integers), np.float32), np.zeros(len(integers), np.int32)
    kernels.quantise(np.ascontiguousarray(rows), integers, scales, halves)
    return integers.view(np.int32), scales, halves


def _read_part(kind: Any, name: str, arrays: dict[str, Any]) -> Any:
    saved = [arrays.pop(f"{name}.{field}") for field in kind._fields]
    return kind(*(np.positive(array, out=_aligned(array.shape, array.dtype)) for array in saved))


def _aligned(shape: tuple[int, ...], kind: Any) -> NDArray[Any]:
    """An empty array that starts on a cache line."""
    room = np.empty(math.prod(shape) * np.dtype(kind).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, kind, room.data, -room.ctypes.data % _CACHE_LINE)
