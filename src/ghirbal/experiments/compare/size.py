"""How many numbers a model has learned."""

from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors import safe_open

from ghirbal.models import Model
from ghirbal.models.ensembles.mixture import Mixture


def count_parameters(model: Model) -> int | None:
    """The real numbers that it saves, less its profile's. None for a model that only a name stands for."""
    if isinstance(model, Mixture):
        counts = [count_parameters(member) for member in model.members_]
        return None if None in counts else sum(filter(None, counts))
    if model.kind == "outside":
        return None
    with TemporaryDirectory() as scratch:
        model._save(Path(scratch))
        return sum(map(_numbers_in, Path(scratch).rglob("*"))) or None


def _numbers_in(path: Path) -> int:
    if path.suffix == ".npy":
        array = np.load(path, mmap_mode="r")
        return int(array.size) if array.dtype.kind == "f" else 0
    if path.suffix != ".safetensors":
        return 0
    with safe_open(path, "numpy") as file:
        slices = map(file.get_slice, file.keys())
        return sum(prod(part.get_shape()) for part in slices if "F" in part.get_dtype())
