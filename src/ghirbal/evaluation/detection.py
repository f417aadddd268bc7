"""Harmful against harmless: what is caught, what is wrongly flagged, and what that means in real traffic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.curves import Curve, trace_curve
from ghirbal.evaluation.rates import Interval, Mask, Rate
from ghirbal.models.policy import DECISIONS, Policy


@dataclass(frozen=True)
class Outcome:
    """The harmful and the harmless posts that meet one fate, and the share of them that is harmful."""

    harmful: Rate
    harmless: Rate
    precision: float | None
    # At the prevalence that the user expects. The range comes from the ends of both rates' intervals.
    expected_precision: float | None
    expected_precision_range: Interval | None


@dataclass(frozen=True)
class Detection:
    """`flagged` is about posts given any harmful label; `decisions` about `allow`, `review` and `block`."""

    flagged: Outcome
    decisions: dict[str, Outcome]
    curve: Curve | None
    prevalence: float | None


def check_prevalence(prevalence: float | None, harmful: Sequence[object]) -> None:
    if prevalence is None:
        return
    if not 0 < prevalence < 1:
        raise InputError(f"The prevalence is {prevalence}. Give a share between 0 and 1, such as 0.02 for 2%.")
    if not harmful:
        raise InputError("--prevalence is a share of harmful posts, and no class is harmful. Add --harmful LABEL.")


def detect(
    probabilities: Scores,
    targets: Targets,
    policy: Policy,
    prevalence: float | None,
    false_positive_rates: Sequence[float],
    decisions: NDArray[np.str_] | None,
) -> Detection:
    harmful, fates = np.isin(targets, policy.harmful), [] if decisions is None else DECISIONS.tolist()
    return Detection(
        _outcome(np.isin(policy.choose(probabilities), policy.harmful), harmful, prevalence),
        {name: _outcome(decisions == name, harmful, prevalence) for name in fates},
        trace_curve(harmful, policy.risk(probabilities), false_positive_rates),
        prevalence,
    )


def _outcome(met: Mask, is_harmful: Mask, prevalence: float | None) -> Outcome:
    harmful, harmless, precision = (
        Rate.among(met, is_harmful),
        Rate.among(met, ~is_harmful),
        Rate.among(is_harmful, met),
    )
    if prevalence is None or not (met.any() and harmful.interval and harmless.interval):
        return Outcome(harmful, harmless, precision.share, None, None)

    def expected(recall: float, false_rate: float) -> float:
        return prevalence * recall / (prevalence * recall + (1 - prevalence) * false_rate)

    (least_recall, most_recall), (least_false, most_false) = harmful.interval, harmless.interval
    middle = expected(harmful.count / harmful.total, harmless.count / harmless.total)
    ends = expected(least_recall, most_false), expected(most_recall, least_false)
    return Outcome(harmful, harmless, precision.share, middle, ends)
