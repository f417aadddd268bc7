"""Fitting a policy to scores that the model gave posts it had not trained on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ghirbal.estimators.scores import Scores, Targets, log_of, per_class, sigmoid, softmax
from ghirbal.models.policy import RISK_SHARES, Category, Policy

# Scores this close to the threshold count as partly on each side, so that the choice does not chase noise.
_THRESHOLD_BLUR = 0.2
# A category keeps this many of its negatives' probabilities, most of them among the highest.
_LEVELS = 150
_LEAST_SCALE = 0.25


def fit_policy(
    logits: Scores,
    targets: Targets,
    harmful: tuple[int, ...],
    review_budget: float,
    block_budget: float,
    calibrate: bool = True,
    threshold: float | None = None,
) -> Policy:
    truth = np.eye(logits.shape[1])[targets]
    policy = Policy(harmful, *fit_scaling(logits.astype(np.float64), truth)) if calibrate else Policy(harmful)
    probabilities = policy.probabilities(logits)
    policy = replace(policy, offsets=best_offsets(log_of(probabilities), targets))
    if not harmful:
        return policy
    risks = policy.risk(probabilities)
    harmless_risks = risks[~np.isin(targets, harmful)]
    return replace(
        policy,
        review_above=risk_at(harmless_risks, max(review_budget, block_budget)),
        block_above=risk_at(harmless_risks, block_budget),
        harmful_from=threshold,
        risk_quantiles=risk_quantiles(risks),
    )


def risk_quantiles(risks: Scores) -> tuple[float, ...]:
    return tuple(np.quantile(risks, RISK_SHARES, method="inverted_cdf").tolist()) if len(risks) else ()


def fit_categories(logits: Scores, targets: Scores) -> tuple[Category, ...]:
    return tuple(fit_category(margins, shares) for margins, shares in zip(logits.T, targets.T, strict=True))


def fit_category(margins: Scores, shares: Scores, least_scale: float = _LEAST_SCALE) -> Category:
    """From the posts whose target is known."""
    known = ~np.isnan(shares)
    if not known.any():
        return Category()
    margins, shares = margins[known].astype(np.float64), shares[known]
    scale, (without, within) = fit_scaling(
        per_class(margins[:, None]), np.stack([1 - shares, shares], axis=1), least_scale
    )
    probabilities, present = sigmoid(scale * margins + (within - without)), shares >= 0.5
    negatives = np.sort(probabilities[~present])[::-1]
    ranks = np.unique(np.geomspace(1, len(negatives), _LEVELS).round().astype(int)) if len(negatives) else np.arange(0)
    budgets, levels = (ranks / (len(negatives) + 1)).tolist(), negatives[ranks - 1].tolist()
    return Category(scale, within - without, _best_threshold(probabilities, present), tuple(budgets), tuple(levels))


def _best_threshold(probabilities: Scores, present: NDArray[np.bool_]) -> float:
    """The threshold with the best F1, where posts near it count as partly on each side."""
    if not present.any():
        return 0.5
    odds, tried = log_of(probabilities) - log_of(1 - probabilities), np.linspace(-5, 3, 161)

    def f1(threshold: float) -> float:
        chosen = sigmoid((odds - threshold) / _THRESHOLD_BLUR)
        return float(2 * chosen[present].sum() / (chosen.sum() + present.sum()))

    return float(sigmoid(tried)[np.argmax([f1(threshold) for threshold in tried])])


def fit_scaling(logits: Scores, truth: Scores, least_scale: float = _LEAST_SCALE) -> tuple[float, tuple[float, ...]]:
    """One scale and a bias for each class. Platt's softened targets keep a small, easy set from giving certainty."""
    rows, classes = logits.shape
    doubt = truth @ (1 / (truth.sum(axis=0) + 2))[:, None]
    wanted = truth * (1 - doubt) + (1 - truth) * doubt / (classes - 1)

    def loss(parameters: Scores) -> tuple[float, Scores]:
        probabilities = softmax(parameters[0] * logits + parameters[1:])
        error = (probabilities - wanted) / rows
        return -(wanted * log_of(probabilities)).sum() / rows, np.append((error * logits).sum(), error.sum(axis=0))

    bounds = [(least_scale, None)] + [(None, None)] * classes
    best = minimize(loss, np.append(1.0, np.zeros(classes)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(best[0]), tuple(best[1:].tolist())


def best_offsets(log_probabilities: Scores, targets: Targets) -> tuple[float, ...]:
    """The offsets with the best macro-F1, starting from halfway to equal class shares."""
    truth = np.eye(log_probabilities.shape[1])[targets]
    start = -0.5 * np.log(truth.sum(axis=0) + 1)

    def loss(offsets: Scores) -> tuple[float, Scores]:
        chosen = softmax((log_probabilities + offsets) / _THRESHOLD_BLUR)
        sizes = chosen.sum(axis=0) + truth.sum(axis=0) + 1e-9
        f1 = 2 * (chosen * truth).sum(axis=0) / sizes
        slope = (2 * truth - f1) / sizes
        gradient = (chosen * (slope - (chosen * slope).sum(axis=1, keepdims=True))).sum(axis=0) / _THRESHOLD_BLUR
        # The pull towards the start matters only where there are few posts.
        pull = (offsets - start) / len(targets)
        return float(pull @ (offsets - start) * 4 - f1.sum()), 8 * pull - gradient

    best = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return tuple((best - best.mean()).tolist())


def risk_at(harmless_risks: Scores, budget: float) -> float:
    """The risk that a new harmless post exceeds with a chance of at most `budget`; 1 if too few posts show that."""
    allowed = int(budget * (len(harmless_risks) + 1))
    return float(np.sort(harmless_risks)[-allowed]) if allowed else 1.0
