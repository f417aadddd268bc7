"""Arabic text classifiers that still work when people disguise what they write."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from ghirbal.attacks import audit
    from ghirbal.bulk import clean_file, predict_file
    from ghirbal.data import Dataset, read
    from ghirbal.errors import InputError
    from ghirbal.evaluation import evaluate
    from ghirbal.explainers import explain
    from ghirbal.hardening import harden, train
    from ghirbal.models import load
    from ghirbal.pipeline import run
    from ghirbal.studies import ablate, compare, tune
    from ghirbal.text import normalize, restore, tokenize
    from ghirbal.text.morphology.segmenter import segment

__all__ = [
    "Dataset",
    "InputError",
    "ablate",
    "audit",
    "clean_file",
    "compare",
    "evaluate",
    "explain",
    "harden",
    "load",
    "normalize",
    "predict_file",
    "read",
    "restore",
    "run",
    "segment",
    "tokenize",
    "train",
    "tune",
]

# Imported on first use, so that `ghirbal --help` does not wait for NumPy.
_HOMES = {
    "attacks": ("audit",),
    "bulk": ("clean_file", "predict_file"),
    "data": ("Dataset", "read"),
    "errors": ("InputError",),
    "evaluation": ("evaluate",),
    "explainers": ("explain",),
    "hardening": ("harden", "train"),
    "models": ("load",),
    "pipeline": ("run",),
    "studies": ("ablate", "compare", "tune"),
    "text": ("normalize", "restore", "tokenize"),
    "text.morphology.segmenter": ("segment",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"ghirbal.{home}"), name)
    raise AttributeError(f"module 'ghirbal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
