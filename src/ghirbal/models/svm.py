"""A linear SVM on features scaled by their naive Bayes log-count ratios (after Wang and Manning, 2012)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from ghirbal.models.policy import Scores, Targets

_SMOOTHING = 2.0
_LEAST_SCALE = 0.1


def fit_svm(
    features: Any, targets: Targets, weights: Scores, worth: Scores, scales: Scores, cost: float, seed: int
) -> tuple[NDArray[np.float32], Scores]:
    """Weights and intercepts for each class against the rest; two classes share one column.

    `weights` are the rows' in the loss and `worth` theirs in the counts; `scales` multiplies each feature.
    """
    classes = targets.max() + 1
    present = csr_matrix((np.ones(features.nnz), features.indices, features.indptr), features.shape)
    counts = present.T @ (np.eye(classes)[targets] * worth[:, np.newaxis])
    columns, intercepts = [], []
    for target in range(1 if classes == 2 else 0, classes):
        scale = scales * _contrast(counts[:, target], counts.sum(axis=1) - counts[:, target])
        scaled = csr_matrix(
            (features.data * scale[features.indices], features.indices, features.indptr), features.shape
        )
        svm = LinearSVC(C=cost, tol=0.1, dual=True, random_state=seed).fit(scaled, targets == target, weights)
        columns.append(svm.coef_[0] * scale)
        intercepts.append(svm.intercept_[0])
    return np.stack(columns, axis=1).astype(np.float32), np.array(intercepts)


def _contrast(inside: Scores, outside: Scores) -> Scores:
    """How unevenly each feature falls inside and outside a class."""
    share = (inside.sum() + 1) / (inside.sum() + outside.sum() + 2)
    ratios: Scores = (inside / share + _SMOOTHING) / (outside / (1 - share) + _SMOOTHING)
    return np.abs(np.log(ratios)) + _LEAST_SCALE
