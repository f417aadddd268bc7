"""What words add to a linear model's log-odds of harm, and the wary reading that follows from it."""

from dataclasses import dataclass

from ghirbal.estimators.linear.tfidf import Floats, Rows, Tfidf
from ghirbal.estimators.scores import Scores, harm_margin, per_class
from ghirbal.text import Profile
from ghirbal.text.packed import Packed
from ghirbal.text.restoration.lexicon import Lexicon
from ghirbal.text.restoration.respell import Respell
from ghirbal.text.restoration.wary import Wary

# Calibration comes after the wary reading. It multiplies an SVM's margin by about this much.
_USUAL_SCALE = 4.0


def _spelled(words: Packed, profile: Profile) -> Packed:
    respell = profile.find(Respell)
    return respell.apply(words) if respell else words


@dataclass(frozen=True, eq=False)
class WordEvidence:
    tfidf: Tfidf
    # The value of each feature in a typical post.
    sizes: Floats
    weights: Floats
    harmful: tuple[int, ...]
    # The model's profile, whose spelling its features have.
    profile: Profile

    def __call__(self, words: Packed) -> Scores:
        return self.of_rows(self.tfidf.rows_of_size(_spelled(words, self.profile), self.sizes))

    def of_rows(self, rows: Rows) -> Scores:
        return _USUAL_SCALE * harm_margin(per_class(rows.times(self.weights)), self.harmful)


class WaryMaker:
    """Holds the features of every word in the lexicon, so that a reading for each fold's weights is quick to make."""

    def __init__(
        self, profile: Profile, lexicon: Lexicon, tfidf: Tfidf, posts: list[str], harmful: tuple[int, ...]
    ) -> None:
        self._profile = profile
        self._tfidf, self._harmful, self._trigrams = tfidf, harmful, lexicon.trigrams
        self._sizes, self._entries = tfidf.typical_sizes(posts), lexicon.entries()
        self._rows = tfidf.rows_of_size(_spelled(self._entries.words, profile), self._sizes)

    def __call__(self, weights: Floats) -> Wary:
        evidence = WordEvidence(self._tfidf, self._sizes, weights, self._harmful, self._profile)
        return Wary.of(self._entries, evidence.of_rows(self._rows), self._trigrams, evidence)
