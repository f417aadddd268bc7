"""Explaining a whole file as it streams past."""

from typing import Any

from ghirbal.bulk.extending import write_extended
from ghirbal.data import PostStream
from ghirbal.explainers.drivers import Drivers
from ghirbal.explainers.explainer import Explainer
from ghirbal.explainers.explanation import Explanation
from ghirbal.files import StrPath
from ghirbal.progress import track

_EXAMPLES_A_CLASS = 10


class Survey:
    """Keeps the words that drive each class, and the first few posts of each class. Blank rows count for nothing."""

    def __init__(self, explainer: Explainer, top: int = 10, restored: bool = False) -> None:
        self._explainer, self._top, self._restored = explainer, top, restored
        self.drivers = Drivers(explainer.model)
        self.examples: list[Explanation] = []

    def read(self, posts: PostStream, table: StrPath | None = None) -> None:
        """With a `table`, also write each row there with its label and weights."""
        if table is None:
            for batch in posts.batches:
                self._explain(batch.texts)
            return
        label = "predicted_label" if "label" in map(str.casefold, posts.names) else "label"
        texts = ["top_words", *(["restored_guess"] if self._restored else [])]
        write_extended(
            posts, table, [label, "score", "base", "words", "spans", "weights", *texts], self._columns, texts
        )

    def _explain(self, texts: list[str]) -> list[Explanation]:
        found = []
        for _, explanation in zip(track(texts, "Explaining"), self._explainer.many(texts), strict=True):
            found.append(explanation)
            if explanation.text.strip():
                self.drivers.add(explanation)
                if self.drivers.posts[str(explanation.label)] <= _EXAMPLES_A_CLASS:
                    self.examples.append(explanation)
        return found

    def _columns(self, texts: list[str]) -> list[list[Any]]:
        return [*map(list, zip(*map(self._cells, self._explain(texts)), strict=True))]

    def _cells(self, found: Explanation) -> list[Any]:
        top = ", ".join(f"{word} ({weight:+.3f})" for word, weight in found.top(self._top))
        spans = [list(span) for span in found.spans]
        cells = [found.label, found.score, found.base, found.words, spans, found.weights.round(6).tolist(), top]
        return [*cells, found.reading] if self._restored else cells
