"""Questions that take several models to answer: comparison, tuning and ablation."""

from ghirbal.studies.ablation import Ablation, ablate
from ghirbal.studies.comparison import Comparison, compare
from ghirbal.studies.tuning import Tuning, tune

__all__ = ["Ablation", "Comparison", "Tuning", "ablate", "compare", "tune"]
