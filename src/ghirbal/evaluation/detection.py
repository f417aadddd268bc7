"""Harmful against harmless: what is caught, what is wrongly flagged, and what that means in real traffic."""

from collections.abc import Sequence
from dataclasses import dataclass

from ghirbal.errors import InputError
from ghirbal.estimators.scores import Targets
from ghirbal.evaluation.curves import Curve, trace_curve
from ghirbal.evaluation.rates import Interval, Mask, Rate
from ghirbal.evaluation.scored import Scored
from ghirbal.models import Model
from ghirbal.models.policy import DECISIONS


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
class Budget:
    """The share of harmless posts that the model's thresholds allow for, and the share found."""

    allowed: float
    spent: Rate
    # Whether the whole interval of `spent` is over the budget.
    is_broken: bool


@dataclass(frozen=True)
class Detection:
    """`flagged` is about posts given any harmful label; `decisions` about `allow`, `review` and `block`.

    `stopped` is about review and block together. `budgets` are those for harmless posts `blocked` and `stopped`.
    """

    flagged: Outcome
    stopped: Outcome
    decisions: dict[str, Outcome]
    budgets: dict[str, Budget]
    curve: Curve | None
    prevalence: float | None


def check_prevalence(prevalence: float | None, harmful: Sequence[object]) -> None:
    if prevalence is None:
        return
    if not 0 < prevalence < 1:
        raise InputError(f"The prevalence is {prevalence}. Give a share between 0 and 1, such as 0.02 for 2%.")
    if not harmful:
        raise InputError("--prevalence is a share of harmful posts, and no class is harmful. Add --harmful LABEL.")


def detect(scored: Scored, rows: Targets, prevalence: float | None, false_positive_rates: Sequence[float]) -> Detection:
    harmful, decided = scored.is_harmful[rows], scored.decisions
    flagged, stopped = (_outcome(met[rows], harmful, prevalence) for met in (scored.flagged, scored.stopped))
    curve = trace_curve(harmful, scored.risks[rows], false_positive_rates)
    if decided is None:
        return Detection(flagged, stopped, {}, {}, curve, prevalence)
    decisions = {name: _outcome(decided[rows] == name, harmful, prevalence) for name in DECISIONS.tolist()}
    budgets = _budgets(scored.model, decisions["block"].harmless, stopped.harmless)
    return Detection(flagged, stopped, decisions, budgets, curve, prevalence)


def _budgets(model: Model, blocked: Rate, stopped: Rate) -> dict[str, Budget]:
    """A threshold of 1 was never set, as in an outside model, and promises nothing."""
    promises = {
        "blocked": (model.policy_.block_above, model.false_positive_budget, blocked),
        "stopped": (model.policy_.review_above, max(model.review_budget, model.false_positive_budget), stopped),
    }
    return {
        name: Budget(allowed, spent, spent.interval[0] > allowed)
        for name, (threshold, allowed, spent) in promises.items()
        if threshold < 1 and spent.interval
    }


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
