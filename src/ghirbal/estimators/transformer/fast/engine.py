"""Converting a classifier to int8, and checking the result."""

import json
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load_file, save_file
from threadpoolctl import ThreadpoolController

from ghirbal.estimators.neural.pieces import Window
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.transformer.cache import cached
from ghirbal.estimators.transformer.fast.int8 import Int8Encoder
from ghirbal.estimators.transformer.fast.layout import Affine, Floats, Shape, layout_of
from ghirbal.estimators.transformer.fast.processor import FINGERPRINT
from ghirbal.files import to_json
from ghirbal.progress import log
from ghirbal.workers import Workers

if TYPE_CHECKING:
    from ghirbal.estimators.transformer.reference import Reference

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


def _threads() -> int:
    from joblib import cpu_count

    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdigit() else int(cpu_count())


@dataclass(frozen=True)
class Engine:
    encoder: Int8Encoder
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
        with self.blas.limit(limits=1), Workers(self.threads).running(score) as run:
            list(run(batches))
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
    # The order of the weights, and whether integers overflow, depend on the processor.
    entry = f"{digest}-int8-{FINGERPRINT}"
    engine, error = cached(entry, lambda folder: _convert(reference(), folder), _read)
    if error is not None and error > MAX_ERROR:
        log.warning("The int8 conversion failed its agreement check (%.0f%% error): using float32.", 100 * error)
        return None
    return engine


def _convert(reference: Reference, folder: Path) -> None:
    if layout := layout_of(reference):
        Int8Encoder.convert(layout, folder)
        head = {
            f"{number}.{part}": array for number, layer in enumerate(layout.head) for part, array in enumerate(layer)
        }
        save_file(head, folder / "head.safetensors")
        error = _disagreement(_assemble(folder, layout.shape), reference)
        (folder / "engine.json").write_text(to_json({"shape": asdict(layout.shape), "error": error}), encoding="utf-8")


def _read(folder: Path) -> tuple[Engine | None, float | None]:
    if not (folder / "engine.json").exists():
        return None, None
    facts = json.loads((folder / "engine.json").read_bytes())
    return _assemble(folder, Shape(**facts["shape"])), facts["error"]


def _assemble(folder: Path, shape: Shape) -> Engine:
    arrays, threads = load_file(folder / "head.safetensors"), _threads()
    head = [Affine(arrays[f"{number}.0"], arrays[f"{number}.1"]) for number in range(len(shape.activations))]
    return Engine(Int8Encoder(folder, threads), shape, head, threads)


def _disagreement(engine: Engine, reference: Reference) -> float:
    from ghirbal.data import sample

    posts = sample().texts
    probes = [*posts[:: len(posts) // _PROBE_POSTS], *_ENGLISH_PROBES]
    windows = [post[0] for post in reference.pieces.windows(probes, searching=False)]
    exact, fast = reference.logits(windows), engine(windows)
    if reference.sigmoids:
        fast = reference.sigmoids.spread(fast)
    else:
        exact, fast = (logits - logits.mean(1, keepdims=True) for logits in (exact, fast))
    return float(np.nan_to_num(np.linalg.norm(fast - exact) / (np.linalg.norm(exact) + 1e-6), nan=1.0))
