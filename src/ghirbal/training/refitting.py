"""A policy fitted again, from the answers that a model gave to posts of the user's traffic."""

from dataclasses import replace

import numpy as np

from ghirbal.estimators.scores import Scores, Targets, log_of, sigmoid, softmax
from ghirbal.evaluation.rates import Mask
from ghirbal.models.calibration import best_offsets, fit_category, fit_scaling, risk_at, risk_quantiles
from ghirbal.models.policy import Category, Policy

# Probabilities are fitted again only where each side has this many posts.
FEWEST_EXAMPLES = 5
# An outside model may be far too sure of itself.
_LEAST_SCALE = 1e-3
# Risks that are worked out from earlier answers differ from the new model's by rounding, and many may tie.
_ROUNDING = 1e-9


def refit_probabilities(policy: Policy, probabilities: Scores, targets: Targets) -> tuple[Policy, Scores] | None:
    """The policy with a new calibration and label threshold, and its probabilities. None with too few examples."""
    logs, classes = log_of(probabilities), probabilities.shape[1]
    sides = np.isin(range(classes), policy.harmful).astype(np.int64)
    by_class = np.bincount(targets, minlength=classes).min() >= FEWEST_EXAMPLES
    if by_class:
        scale, bias = fit_scaling(logs, np.eye(classes)[targets], _LEAST_SCALE)
    elif np.bincount(sides[targets], minlength=2).min() >= FEWEST_EXAMPLES:
        # A class that these posts hardly show keeps its place beside the others of its side.
        scale, of_sides = fit_scaling(_by_side(policy.risk(probabilities)), np.eye(2)[sides[targets]], _LEAST_SCALE)
        bias = tuple(of_sides[side] for side in sides)
    else:
        return None
    probabilities = softmax(scale * logs + bias)
    policy = replace(policy, scale=scale * policy.scale, bias=tuple((scale * np.array(policy.bias) + bias).tolist()))
    if by_class:
        return replace(policy, offsets=best_offsets(log_of(probabilities), targets), harmful_from=None), probabilities
    harmless, harmful = best_offsets(_by_side(policy.risk(probabilities)), sides[targets])
    offsets = tuple(scale * offset for offset in policy.offsets)
    return replace(policy, offsets=offsets, harmful_from=float(sigmoid(np.array(harmless - harmful)))), probabilities


def refit_category(old: Category, probabilities: Scores, shares: Scores) -> Category | None:
    """None with too few examples. `shares` are the targets, where NaN is unknown."""
    if min((shares >= 0.5).sum(), (shares < 0.5).sum()) < FEWEST_EXAMPLES:
        return None
    without, within = _by_side(probabilities).T
    new = fit_category(within - without, shares, _LEAST_SCALE)
    levels = tuple(map(_just_above, new.levels))
    return new._replace(scale=new.scale * old.scale, bias=new.scale * old.bias + new.bias, levels=levels)


def within_budgets(
    policy: Policy, probabilities: Scores, harmless: Mask, unread: Mask, review_budget: float, block_budget: float
) -> Policy:
    """Thresholds from the harmless posts. The `unread` posts go to review whatever their risk."""
    risks = policy.risk(probabilities)
    block_above = _just_above(risk_at(risks[harmless], block_budget))
    review_above = min(_threshold_for(max(review_budget, block_budget), risks[harmless], unread[harmless]), block_above)
    return replace(policy, review_above=review_above, block_above=block_above, risk_quantiles=risk_quantiles(risks))


def within_capacity(policy: Policy, probabilities: Scores, unread: Mask, guessed: Mask, share: float) -> Policy:
    """The review threshold at which this share of all posts is reviewed. The same posts are blocked."""
    risks, blocked = policy.risk(probabilities), policy.decide(probabilities) == "block"
    review_above = _threshold_for(share, np.where(blocked, 0, risks), unread | (blocked & guessed))
    return replace(policy, review_above=review_above, risk_quantiles=risk_quantiles(risks))


def without_excess_labels(policy: Policy, probabilities: Scores, counted: Mask) -> Policy:
    """A post labelled harmful is never allowed, so no counted post below the review threshold may have that label."""
    risks, flagged = policy.risk(probabilities), np.isin(policy.choose(probabilities), policy.harmful)
    if policy.review_above >= 1 or not (counted & flagged & (risks <= policy.review_above)).any():
        return policy
    # With several classes, a high risk did not always give a harmful label, and this must not start to block those.
    block_above = max(policy.block_above, _just_above(risks[~flagged].max(initial=0)))
    return replace(policy, harmful_from=policy.review_above, block_above=block_above)


def _threshold_for(budget: float, risks: Scores, always: Mask) -> float:
    """Posts that are `always` stopped use up to half of the budget. Past that, they would leave harm unread."""
    left = max(budget - always.mean(), budget / 2)
    return _just_above(risk_at(np.where(always, 0, risks), left))


def _just_above(risk: float) -> float:
    return min(float(risk + _ROUNDING * min(risk, 1 - risk) + np.spacing(risk) * 4), 1.0)


def _by_side(risks: Scores) -> Scores:
    """The log-probabilities of no harm and of harm."""
    return log_of(np.stack([np.maximum(1 - risks, np.finfo(float).epsneg), risks], axis=1))
