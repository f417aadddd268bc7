"""How well a model labels posts: metrics, curves, intervals and the fairness check."""

from ghirbal.evaluation.detection import Detection, check_prevalence
from ghirbal.evaluation.evaluating import FALSE_POSITIVE_RATES, Evaluation, evaluate
from ghirbal.evaluation.fairness import Fairness, check_fairness
from ghirbal.evaluation.rates import Rate

__all__ = [
    "FALSE_POSITIVE_RATES",
    "Detection",
    "Evaluation",
    "Fairness",
    "Rate",
    "check_fairness",
    "check_prevalence",
    "evaluate",
]
