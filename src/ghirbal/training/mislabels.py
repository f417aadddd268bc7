"""Finding the labels that the rest of a data set contradicts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from ghirbal.data import Dataset
from ghirbal.estimators.examples import Training
from ghirbal.estimators.scores import Scores
from ghirbal.models import Model, create

_PASSES, _PARTS = 2, 5
# A second opinion helps most where there are few posts, and is slow with many.
_MOST_FOR_TWO_JUDGES = 50_000
_LEAST_WEIGHT = 1e-3


class Doubts(NamedTuple):
    """For each post, the held-out probability that a label of it is not the one given, and what it would be instead."""

    doubts: Scores
    labels: list[str]


def label_doubts(posts: Dataset, seed: int) -> Doubts:
    """A linear model judges each post after learning from the others, so it cannot have learned the label by heart."""
    judge = create("linear", defended=False, profile="default", harmful=(), seed=seed)
    training = judge.start(posts.texts, posts.labels, harm=posts.harm, categories=posts.categories)
    rows, given = np.arange(len(posts)), training.labels
    for _ in range(_PASSES):
        classes, categories = _held_out(judge, training)
        # Wrong labels mislead the judge too, so the doubted ones count for less in the next pass.
        trust = np.maximum(classes[rows, given] / classes.max(axis=0)[given], _LEAST_WEIGHT)
        training = replace(training, weights=np.sqrt(trust))
    if len(posts) * (training.classes - 1) <= _MOST_FOR_TWO_JUDGES:
        classes = (classes + _second_opinion(judge.profile_(posts.texts), training)) / 2
    present = training.targets[:, training.classes :]
    doubts = np.column_stack([1 - classes[rows, given], np.nan_to_num(np.abs(present - categories))])
    classes[rows, given] = -1
    others = judge.classes_[classes.argmax(axis=1)]
    labels = [
        f"{'not ' * bool(present[row, at - 1] >= 0.5)}{judge.categories_[at - 1]}" if at else str(others[row])
        for row, at in enumerate(doubts.argmax(axis=1).tolist())
    ]
    return Doubts(doubts.max(axis=1), labels)


def _second_opinion(texts: list[str], training: Training) -> Scores:
    """Held-out probabilities from a plain logistic regression, whose mistakes differ from the judge's."""
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, max_features=100_000)
    features = grams.fit_transform([f"{text} ." for text in texts])
    labels, found = training.labels, np.zeros((len(texts), training.classes))
    for rows, held in (training.split(part, _PARTS) for part in range(_PARTS)):
        if len(held) and len(set(labels[rows])) > 1:
            logistic = LogisticRegression(alpha=0.1, max_iter=300).fit(features[rows], labels[rows])
            found[np.ix_(held, logistic.classes_)] = logistic.predict_proba(features[held])
    return found


def _held_out(judge: Model, training: Training) -> tuple[Scores, Scores]:
    held_out, policy = judge.learn(training).held_out_, judge.policy_
    assert held_out is not None
    logits = held_out.logits[np.argsort(held_out.rows)]
    return policy.probabilities(logits), policy.category_probabilities(logits)
