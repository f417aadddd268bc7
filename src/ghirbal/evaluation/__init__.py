"""How well a model labels posts: metrics, curves, intervals and the fairness check."""

from ghirbal.evaluation.curves import FALSE_POSITIVE_RATES
from ghirbal.evaluation.detection import Detection, check_prevalence
from ghirbal.evaluation.evaluating import Evaluation, evaluate
from ghirbal.evaluation.everyday import Everyday, check_everyday
from ghirbal.evaluation.fairness import Fairness, check_fairness
from ghirbal.evaluation.rates import Rate

__all__ = [
    "FALSE_POSITIVE_RATES",
    "Detection",
    "Evaluation",
    "Everyday",
    "Fairness",
    "Rate",
    "check_everyday",
    "check_fairness",
    "check_prevalence",
    "evaluate",
]
