"""Choosing the arithmetic for this processor, converting a classifier to it, and checking the result."""

import json
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from ghirbal.estimators.scores import Scores
from safetensors.numpy import load_file, save_file
from threadpoolctl import ThreadpoolController

from ghirbal.estimators.neural.pieces import Window
from ghirbal.estimators.transformer.cache import cached
from ghirbal.estimators.transformer.fast.layout import Affine, Floats, Layout, Shape, layout_of
from ghirbal.estimators.transformer.fast.processor import FINGERPRINT, has
from ghirbal.files import to_json
from ghirbal.progress import log
from ghirbal.registry import choose, import_object

if TYPE_CHECKING:
    from ghirbal.estimators.transformer.reference import Reference

ENCODERS = {
    "int8": "ghirbal.estimators.transformer.fast.int8:Int8Encoder",
    "int16": "ghirbal.estimators.transformer.fast.int16:Int16Encoder",
}
# The error that a conversion may add to the logits, as a share of their size.
MAX_ERROR = 0.08

_PROBE_POSTS = 24
_ENGLISH_PROBES = ["What a lovely day!", "You are a fool, and nobody wants you here.", "It was neither good nor bad."]
_ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "none": lambda values: values,
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0),
    "gelu": lambda values: values * (1 + np.vectorize(math.erf)(values / math.sqrt(2))) / 2,
}


class Encoder(Protocol):
    def __init__(self, folder: Path, shape: Shape, threads: int) -> None: ...

    @staticmethod
    def convert(layout: Layout, folder: Path) -> None: ...

    def batches(self, lengths: Sequence[int]) -> list[list[int]]: ...

    def states(self, windows: Sequence[Window]) -> Sequence[Floats]:
        """The last layer's rows for each window. Only the first row is sure to be there, unless the head pools."""


def arithmetic() -> str:
    """With AVX2 or AVX-512, int16 is both faster and closer. It has no tile for AMX's matrix unit, or for ARM."""
    return os.environ.get("GHIRBAL_ARITHMETIC") or ("int16" if has("avx2") and not has("amx-int8") else "int8")


def _threads() -> int:
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdigit() else int(cpu_count())


@dataclass(frozen=True)
class Engine:
    encoder: Encoder
    shape: Shape
    head: list[Affine]
    threads: int
    blas: Any = field(default_factory=lambda: ThreadpoolController().select(user_api="blas"))

    def __call__(self, windows: list[Window]) -> Scores:
        batches = self.encoder.batches([len(window) for window in windows])
        logits = np.empty((len(windows), len(self.head[-1].bias)))

        def score(batch: list[int]) -> None:
            logits[batch] = self._classify(self.encoder.states([windows[position] for position in batch]))

        # A batch to a core: the cores never wait for each other.
        with self.blas.limit(limits=1), ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(score, batches))
        return np.pad(logits, ((0, 0), (1, 0))) if logits.shape[1] == 1 else logits

    def _classify(self, states: Sequence[Floats]) -> Floats:
        pooled = (
            np.concatenate([rows[0], rows.mean(0), rows.max(0)]) if self.shape.pools else rows[0] for rows in states
        )
        features: Floats = np.stack(list(pooled))
        for layer, activation in zip(self.head, self.shape.activations, strict=True):
            features = _ACTIVATIONS[activation](features @ layer.weight.T + layer.bias)
        return features


def open_engine(digest: str, reference: Callable[[], Reference]) -> Engine | None:
    """None if the network has no conversion, or if its conversion does not agree with it."""
    name = arithmetic()
    kind: type[Encoder] = import_object(choose("GHIRBAL_ARITHMETIC", name, ENCODERS))
    # The order of the weights, and whether integers overflow, depend on the processor.
    entry = f"{digest}-{name}-{FINGERPRINT}"
    engine, error = cached(entry, lambda folder: _convert(kind, reference(), folder), partial(_read, kind))
    if error is not None and error > MAX_ERROR:
        log.warning("The %s conversion failed its agreement check (%.0f%% error): using float32.", name, 100 * error)
        return None
    return engine


def _convert(kind: type[Encoder], reference: Reference, folder: Path) -> None:
    if layout := layout_of(reference):
        kind.convert(layout, folder)
        head = {
            f"{number}.{part}": array for number, layer in enumerate(layout.head) for part, array in enumerate(layer)
        }
        save_file(head, folder / "head.safetensors")
        error = _disagreement(_assemble(kind, folder, layout.shape), reference)
        (folder / "engine.json").write_text(to_json({"shape": asdict(layout.shape), "error": error}), encoding="utf-8")


def _read(kind: type[Encoder], folder: Path) -> tuple[Engine | None, float | None]:
    if not (folder / "engine.json").exists():
        return None, None
    facts = json.loads((folder / "engine.json").read_bytes())
    return _assemble(kind, folder, Shape(**facts["shape"])), facts["error"]


def _assemble(kind: type[Encoder], folder: Path, shape: Shape) -> Engine:
    arrays, threads = load_file(folder / "head.safetensors"), _threads()
    head = [Affine(arrays[f"{number}.0"], arrays[f"{number}.1"]) for number in range(len(shape.activations))]
    return Engine(kind(folder, shape, threads), shape, head, threads)


def _disagreement(engine: Engine, reference: Reference) -> float:
    from ghirbal.data import sample

    posts = sample().texts
    probes = [*posts[:: len(posts) // _PROBE_POSTS], *_ENGLISH_PROBES]
    windows = [post[0] for post in reference.pieces.windows(probes, searching=False)]
    exact, fast = (logits - logits.mean(1, keepdims=True) for logits in (reference.logits(windows), engine(windows)))
    return float(np.nan_to_num(np.linalg.norm(fast - exact) / (np.linalg.norm(exact) + 1e-6), nan=1.0))
