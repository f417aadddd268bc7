import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from ghirbal.estimators.linear.svm import solve
from ghirbal.estimators.linear.tfidf import Tfidf


def test_the_solver_finds_what_scikit_learn_finds(sample_parts):
    posts, rng = sample_parts[0], np.random.default_rng(0)
    tfidf = Tfidf.fit(posts.texts, range(len(posts)), squeeze=False)
    features, scales = tfidf.matrix(posts.texts), rng.uniform(0, 3, len(tfidf.signed_idf))
    rows = rng.choice(len(posts), 400)
    signs, weights = np.where(np.array(posts.labels)[rows] == "clean", -1.0, 1.0), rng.uniform(0.2, 4, len(rows))
    found, intercept = solve(features, rows, signs, 0.3 * weights, scales, seed=0, tolerance=1e-4)

    columns, ends, values = features
    matrix = csr_matrix((values * scales[columns], columns.astype(np.int32), ends), (len(posts), len(scales)))
    oracle = LinearSVC(C=0.3, tol=1e-6, random_state=0).fit(matrix[rows], signs, weights)
    np.testing.assert_allclose([*found, intercept], [*oracle.coef_[0] * scales, *oracle.intercept_], atol=1e-3)
