import numpy as np
import pytest


class WordList:
    """Flags a post by the listed strings that it holds, so that a test can work out the right answer itself."""

    def __init__(self, weights, threshold=1.0, classes=("clean", "offensive"), prepare=str):
        self.weights, self.threshold, self.classes_, self.prepare = weights, threshold, classes, prepare
        self.asked = []

    def logit(self, text):
        text = self.prepare(text)
        return sum(weight for word, weight in self.weights.items() if word in text) - self.threshold

    def predict_proba(self, texts):
        self.asked += texts
        risk = 1 / (1 + np.exp(-np.array([self.logit(text) for text in texts])))
        return np.stack([1 - risk, risk], axis=1)


@pytest.fixture
def word_list():
    return WordList


@pytest.fixture
def insults():
    return WordList({"حمار": 2, "غبي": 2, "حقير": 2})


@pytest.fixture
def offensive():
    from ghirbal import Dataset

    return lambda *texts: Dataset(list(texts), ["offensive"] * len(texts))
