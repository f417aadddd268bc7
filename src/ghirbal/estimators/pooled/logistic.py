"""Logistic regression as plain arrays."""

import numpy as np

from ghirbal.estimators.scores import Scores, Targets, per_class
from ghirbal.vectors.kernels import Floats

LOGISTIC_COST = 3.0


def fit_logistic(features: Floats, targets: Targets, weights: Scores, classes: int, cost: float) -> Scores:
    """One column for each class: its weights, then its intercept. A class without posts gets zeros."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(alpha=1 / cost, max_iter=1000).fit(features.astype(np.float64), targets, weights)
    coefficients = np.zeros((features.shape[1] + 1, classes))
    coefficients[:, fitted.classes_] = per_class(np.vstack([fitted.coef_.T, fitted.intercept_]))
    return coefficients


def logistic_scores(coefficients: Scores, features: Floats) -> Scores:
    scores: Scores = features.astype(np.float64) @ coefficients[:-1] + coefficients[-1]
    return scores
