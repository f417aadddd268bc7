"""What each word of the lexicon adds to a linear model's score, and the wary reading that follows from it."""

from collections.abc import Sequence

import numpy as np

from ghirbal.models.policy import Scores
from ghirbal.models.tfidf import Tfidf
from ghirbal.text.restoration.lexicon import Lexicon
from ghirbal.text.restoration.wary import Wary


class WordEvidence:
    """Holds the features of every Arabic word, so that a reading for each fold's weights is quick to make."""

    def __init__(self, lexicon: Lexicon, tfidf: Tfidf, posts: Sequence[str], harmful: tuple[int, ...]) -> None:
        words, nats, standing = lexicon.entries()
        arabic = [row for row, word in enumerate(words) if word >= "ء"]
        self._entries = [words[row] for row in arabic], nats[arabic], standing[arabic]
        self._features = tfidf.within_post(self._entries[0], posts)
        self._trigrams, self._harmful = lexicon.trigrams, harmful

    def wary(self, logits_per_feature: Scores) -> Wary:
        logits = self._features @ logits_per_feature
        harmful = np.isin(np.arange(logits.shape[1]), self._harmful)
        return Wary.of(*self._entries, logits[:, harmful].max(axis=1) - logits[:, ~harmful].max(axis=1), self._trigrams)
