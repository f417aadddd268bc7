"""The encoder with int16 products, for AVX2. It pads nothing, and in the last layer computes only what the head reads."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from ghirbal.models.neural.fast import kernels
from ghirbal.models.neural.fast.layout import Affine, Floats, Layer, Layout, Shape, fused
from ghirbal.models.neural.fast.tile import COLUMNS, ROWS
from ghirbal.models.neural.pieces import Window

_FILE = "int16.safetensors"
_BATCH_TOKENS = 384
_CACHE_LINE = 64


class Int16Encoder:
    def __init__(self, folder: Path, shape: Shape, threads: int) -> None:
        self._shape, self._threads = shape, threads
        self._arrays = load_file(folder / _FILE)
        for name in [name for name in self._arrays if name.endswith(".panels")]:
            self._arrays[name] = _aligned(self._arrays[name])

    @staticmethod
    def convert(layout: Layout, folder: Path) -> None:
        words, word_scales = _quantised(layout.words, 1)
        arrays = {"words": words, "word_scales": word_scales, "positions": layout.positions}
        arrays |= _named("norm", layout.norm._asdict())
        for number, layer in enumerate(layout.layers):
            arrays |= _named(str(number), _layer_arrays(layer, layout.shape.heads))
        save_file(arrays, folder / _FILE)

    def batches(self, lengths: Sequence[int]) -> list[list[int]]:
        """Equal shares of the tokens, as many as keep every thread busy to the end."""
        ends = np.cumsum(lengths)
        count = self._threads * -(-ends[-1] // (self._threads * _BATCH_TOKENS))
        shares = (ends - np.divide(lengths, 2)) * count // ends[-1]
        return [batch.tolist() for batch in np.split(np.arange(len(lengths)), np.flatnonzero(np.diff(shares)) + 1)]

    def states(self, windows: Sequence[Window]) -> Sequence[Floats]:
        bounds = np.cumsum([0, *map(len, windows)]).tolist()
        rows = self._embed(windows)
        for number in range(self._shape.layers - 1):
            rows = self._layer(number, rows, bounds, first_only=False)
        rows = self._layer(self._shape.layers - 1, rows, bounds, first_only=not self._shape.pools)
        return np.split(rows, bounds[1:-1] if self._shape.pools else len(windows))

    def _embed(self, windows: Sequence[Window]) -> Floats:
        ids, positions = np.concatenate(windows), self._arrays["positions"]
        words = self._arrays["words"][ids, : positions.shape[1]] * self._arrays["word_scales"][ids, None]
        return self._normalised("norm", words, np.concatenate([positions[: len(window)] for window in windows]))

    def _layer(self, number: int, rows: Floats, bounds: list[int], first_only: bool) -> Floats:
        projected = self._dense(f"{number}.project", rows).reshape(len(rows), 3, self._shape.heads, -1)
        attended = np.empty_like(rows)
        for start, end in pairwise(bounds):
            _attend(projected[start:end], attended[start : start + 1 if first_only else end])
        if first_only:
            rows, attended = rows[bounds[:-1]], attended[bounds[:-1]]
        rows = self._normalised(f"{number}.mix_norm", self._dense(f"{number}.mix", attended), rows)
        kernels.gelu(expanded := self._dense(f"{number}.expand", rows))
        return self._normalised(f"{number}.norm", self._dense(f"{number}.contract", expanded), rows)

    def _dense(self, name: str, rows: Floats) -> Floats:
        panels, scales, bias, width = (self._arrays[f"{name}.{part}"] for part in ("panels", "scales", "bias", "width"))
        integers, row_scales = _quantised(rows, ROWS)
        out = np.empty((len(integers), len(bias)), np.float32)
        kernels.multiply(integers.view(np.int32), row_scales, panels, scales, bias, out)
        return np.ascontiguousarray(out[: len(rows), : width[0]])

    def _normalised(self, name: str, rows: Floats, added: Floats) -> Floats:
        weight, bias = self._arrays[f"{name}.weight"], self._arrays[f"{name}.bias"]
        kernels.add_and_normalise(rows, added, weight, bias, self._shape.epsilon)
        return rows


def _attend(projected: Floats, out: Floats) -> None:
    """Attention within one window, for as many of its first tokens as `out` has rows."""
    queries, keys, values = projected.transpose(1, 2, 0, 3)
    scores = np.empty((len(projected), len(keys), len(out)), np.float32)
    np.matmul(keys, queries[:, : len(out)].transpose(0, 2, 1), out=scores.transpose(1, 0, 2))
    flat = scores.reshape(len(projected), -1)
    kernels.softmax_down(flat, flat.max(axis=0), np.zeros(flat.shape[1], np.float32))
    np.matmul(scores.transpose(1, 2, 0), values, out=out.reshape(len(out), len(keys), -1).transpose(1, 0, 2))


def _quantised(rows: Floats, multiple: int) -> tuple[NDArray[np.int16], Floats]:
    """Integers and each row's scale, with zeros up to a multiple of rows and an even number of columns."""
    height, width = rows.shape
    integers = np.empty((height + -height % multiple, width + width % 2), np.int16)
    integers[height:], integers[:, width:] = 0, 0
    kernels.quantise(np.ascontiguousarray(rows), integers, scales := np.zeros(len(integers), np.float32))
    return integers, scales


def _layer_arrays(layer: Layer, heads: int) -> dict[str, Any]:
    temper = np.float32((len(layer.query.bias) // heads) ** -0.5)
    query = Affine(layer.query.weight * temper, layer.query.bias * temper)
    dense = {"project": fused(query, layer.key, layer.value), "mix": layer.mix}
    arrays = _named("mix_norm", layer.mix_norm._asdict()) | _named("norm", layer.norm._asdict())
    for name, part in (dense | {"expand": layer.expand, "contract": layer.contract}).items():
        arrays |= _named(name, _packed(part))
    return arrays


def _packed(dense: Affine) -> dict[str, Any]:
    """The weights in the order that tiles read them."""
    integers, scales = _quantised(dense.weight, COLUMNS)
    panels = integers.view(np.int32).reshape(len(integers) // COLUMNS, COLUMNS, -1).transpose(0, 2, 1)
    bias = np.pad(dense.bias, (0, len(integers) - len(dense.bias)))
    return {"panels": panels.flatten(), "scales": scales, "bias": bias, "width": np.array([len(dense.bias)])}


def _named(prefix: str, arrays: dict[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _aligned(panels: NDArray[np.int32]) -> NDArray[np.int32]:
    room = np.empty(panels.nbytes + _CACHE_LINE, np.uint8)
    aligned = room[-room.ctypes.data % _CACHE_LINE :][: panels.nbytes].view(np.int32)
    aligned[:] = panels
    return aligned
