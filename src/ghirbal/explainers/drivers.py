"""The words that drive each class over many posts."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from ghirbal.explainers.explanation import Explanation
from ghirbal.models import Model
from ghirbal.text import normalize


class Driver(NamedTuple):
    """`weight` is the word's total over the `posts` that hold it and were given the class."""

    word: str
    posts: int
    weight: float


class Drivers:
    """Running totals. Spellings and disguises that the model reads as one word count together."""

    def __init__(self, model: Model) -> None:
        self._profile = model.reader()
        self.posts = dict.fromkeys(map(str, model.classes_), 0)
        self._weights: dict[str, defaultdict[str, float]] = {label: defaultdict(float) for label in self.posts}
        self._holding: Counter[tuple[str, str]] = Counter()
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, explanation: Explanation) -> None:
        label, words = str(explanation.classes[explanation.predicted]), explanation.words
        keys = [key.casefold() for key in normalize(self._profile(words))]
        self.posts[label] += 1
        self._holding.update((label, key) for key in set(keys))
        for key, word, weight in zip(keys, words, explanation.class_weights[explanation.predicted], strict=True):
            self._weights[label][key] += float(weight)
            self._spellings[key][word] += 1

    def top(self, count: int = 10) -> dict[str, list[Driver]]:
        """For each class, the words that pushed hardest towards it, in their commonest spelling."""
        return {
            label: [
                Driver(self._spellings[key].most_common(1)[0][0], self._holding[label, key], weights[key])
                for key in sorted(weights, key=weights.__getitem__, reverse=True)[:count]
                if weights[key] > 0
            ]
            for label, weights in self._weights.items()
        }

    def to_dict(self, count: int = 10) -> dict[str, Any]:
        return {
            label: {"posts": self.posts[label], "words": [word._asdict() for word in words]}
            for label, words in self.top(count).items()
        }
