"""Arabic text classifiers that still work when people disguise what they write."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from ghirbal.attacks import Audit
    from ghirbal.attacks.audit.job import audit
    from ghirbal.bulk import clean_file, predict_file
    from ghirbal.bulk.previewing import preview_rules
    from ghirbal.data import Dataset, read
    from ghirbal.errors import InputError
    from ghirbal.evaluation import Evaluation, evaluate
    from ghirbal.experiments.ablate.ablation import Ablation, ablate
    from ghirbal.experiments.compare.comparison import Comparison, compare
    from ghirbal.experiments.tune.tuning import Tuning, tune
    from ghirbal.explainers import Explanation, explain
    from ghirbal.models import Model, Predictions, load
    from ghirbal.pipeline import Run
    from ghirbal.running import run
    from ghirbal.text import normalize, restore, tokenize
    from ghirbal.text.morphology.segmenter import segment
    from ghirbal.training import Calibration, Suggestions, calibrate, harden, suggest, train

__all__ = [
    "Ablation",
    "Audit",
    "Calibration",
    "Comparison",
    "Dataset",
    "Evaluation",
    "Explanation",
    "InputError",
    "Model",
    "Predictions",
    "Run",
    "Suggestions",
    "Tuning",
    "ablate",
    "audit",
    "calibrate",
    "clean_file",
    "compare",
    "evaluate",
    "explain",
    "harden",
    "load",
    "normalize",
    "predict_file",
    "preview_rules",
    "read",
    "restore",
    "run",
    "segment",
    "suggest",
    "tokenize",
    "train",
    "tune",
]

# Imported on first use, so that `ghirbal --help` does not wait for NumPy.
_HOMES = {
    "attacks": ("Audit",),
    "pipeline": ("Run",),
    "attacks.audit.job": ("audit",),
    "bulk": ("clean_file", "predict_file"),
    "bulk.previewing": ("preview_rules",),
    "data": ("Dataset", "read"),
    "errors": ("InputError",),
    "evaluation": ("Evaluation", "evaluate"),
    "explainers": ("Explanation", "explain"),
    "training": ("Calibration", "Suggestions", "calibrate", "harden", "suggest", "train"),
    "models": ("Model", "Predictions", "load"),
    "running": ("run",),
    "experiments.ablate.ablation": ("Ablation", "ablate"),
    "experiments.compare.comparison": ("Comparison", "compare"),
    "experiments.tune.tuning": ("Tuning", "tune"),
    "text": ("normalize", "restore", "tokenize"),
    "text.morphology.segmenter": ("segment",),
}


# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"ghirbal.{home}"), name)
        raise AttributeError(f"module 'ghirbal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
