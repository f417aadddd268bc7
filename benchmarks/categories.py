"""One model with several categories, beside one scikit-learn model for each."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score

import ghirbal
from benchmarks.harness import SHARED, Figure
from ghirbal.data import split

SETS = {
    "mlma": ("open/mlma.csv", "text", "labels"),
    "OSACT": ("as-published/OSACT2020-sharedTask-train.txt", 1, [2, 3]),
}


def measure(name: str) -> Iterator[Figure]:
    file, text, labels = SETS[name]
    training, test = split(ghirbal.read(SHARED / "data" / file, text, labels))
    model = ghirbal.train(training, defended=False, profile="default")
    found = model.classify(test.texts).categories
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    features, test_features = grams.fit_transform(training.texts), grams.transform(test.texts)
    for position, category in enumerate(model.categories_):
        truth, peer = test.categories[category], LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=1000)
        theirs = peer.fit(features, training.categories[category]).predict_proba(test_features)[:, 1]
        sides = (found[category], model.policy_.category_threshold(position)), (theirs, 0.5)
        ours, peers = (
            f"{average_precision_score(truth, scores):.1%}, {f1_score(truth, scores > threshold):.1%}"
            for scores, threshold in sides
        )
        yield Figure(f"{name}, {category} ({np.sum(truth):.0f} test posts): average precision, F1", ours, peers)


def run() -> Iterator[Figure]:
    for name in SETS:
        yield from measure(name)
