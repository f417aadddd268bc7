"""The size of a long post's windows: insults seen after harmless words, against false alarms."""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

import ghirbal
from benchmarks.harness import SHARED, Figure, task
from ghirbal.estimators.neural import pieces

_WORDS = 100


def run() -> Iterator[Figure]:
    model, posts = ghirbal.load(SHARED / "models" / "osact4-minilm"), task("mpold", "train")
    pairs = list(zip(posts.texts, posts.labels, strict=True))
    short = [text for text, label in pairs if label == "offensive" and len(text.split()) <= 10][:60]
    insults = [text for text, label in zip(short, model.predict(short), strict=True) if label == "offensive"]
    clean = [text for text, label in pairs if label == "clean"][:300]
    words = " ".join(text for text, label in zip(clean, model.predict(clean), strict=True) if label == "clean").split()
    harmless = [" ".join(words[_WORDS * number : _WORDS * (number + 1)]) for number in range(len(insults))]
    for size in (pieces.SEARCH_TOKENS, 126):
        with patch.object(pieces, "SEARCH_TOKENS", size):
            alarms = model.predict(harmless) == "offensive"
            seen = model.predict([" ".join(pair) for pair in zip(harmless, insults, strict=True)]) == "offensive"
        yield Figure(f"windows of {size}: harmless posts flagged", f"{alarms.sum()} of {len(alarms)}")
        yield Figure(f"windows of {size}: insults seen after the others", f"{seen[~alarms].sum()} of {np.sum(~alarms)}")
