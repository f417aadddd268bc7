"""A stand-in for a model, whose answers a test can work out itself."""

import math


class Flags:
    """Gives the last class to a post that holds any of the words, and fails once it has given `answers` answers."""

    def __init__(self, *words, classes=("clean", "offensive"), prepare=str, answers=math.inf):
        self.words, self.classes_, self.prepare, self.answers, self.asked = words, classes, prepare, answers, []

    def predict_proba(self, texts):
        self.asked += texts
        if len(self.asked) > self.answers:
            raise RuntimeError("out of memory")
        rest = [0.1 / (len(self.classes_) - 1)] * (len(self.classes_) - 1)
        flagged = (any(word in self.prepare(text) for word in self.words) for text in texts)
        return [[*rest, 0.9] if hit else [0.9, *rest] for hit in flagged]
