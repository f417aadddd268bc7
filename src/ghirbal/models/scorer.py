"""The only way from an explainer or an attack to a model."""

from collections.abc import Sequence

import numpy as np

from ghirbal.estimators.scores import Scores
from ghirbal.models.model import Model

# The cache is emptied when its texts and scores pass about this many bytes.
_CACHE_BYTES = 100_000_000


class Scorer:
    """Scores each distinct prepared text once. `queries` counts what was asked, `forward_passes` what the model ran."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._as_written = model.reads_written or model.rules is not None
        self.queries = 0
        self.forward_passes = 0
        self._rows: dict[str, int] = {}
        self._scores: Scores = np.empty((0, len(model.classes_)))
        self._bytes = 0

    def __call__(self, texts: Sequence[str]) -> Scores:
        """Probabilities for raw texts."""
        self.queries += len(texts)
        if self._bytes > _CACHE_BYTES:
            self._rows, self._bytes = {}, 0
        prepared = list(texts) if self._as_written else self.model.profile_(texts)
        self._remember(sorted((text for text in dict.fromkeys(prepared) if text not in self._rows), key=len))
        return self._scores[np.fromiter(map(self._rows.__getitem__, prepared), np.int64, len(prepared))]

    def _remember(self, prepared: list[str]) -> None:
        start, end = len(self._rows), len(self._rows) + len(prepared)
        if end > len(self._scores):
            self._scores = np.resize(self._scores, (2 * end, self._scores.shape[1]))
        self._scores[start:end] = (self.model.predict_proba if self._as_written else self.model.predict_prepared)(
            prepared
        )
        self._rows.update(zip(prepared, range(start, end), strict=True))
        self._bytes += 2 * sum(map(len, prepared)) + len(prepared) * (150 + 16 * self._scores.shape[1])
        self.forward_passes += len(prepared)
