"""Arab2Vec's table of classifiers, on Ghirbal's vectors and on gensim's; and `linear` with vectors."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import f1_score

import ghirbal
from benchmarks._vector_runs import POSTS, WIKIPEDIA, train_gensim, train_ours
from benchmarks.harness import ARABIC_TASKS, Figure, task
from ghirbal.data import stream_texts
from ghirbal.models import Model, create
from ghirbal.text import get_profile
from ghirbal.vectors import Posts, import_vectors, train_vectors
from ghirbal.vectors.settings import Settings

FILES = (*POSTS, WIKIPEDIA)
MODELS = ("vectors-logistic", "vectors-svc", "vectors-adaboost", "vectors-boosting", "vectors-lstm")
# Lighter than the defaults, for gensim's sake.
SIDE_BY_SIDE = Settings(window=3, epochs=3, sample=1e-4)


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        train_both(folder)
        for table in ("covid", "astd"):
            yield from paper_table(folder, table)
        train_vectors(Posts(FILES), folder / "defaults")
        yield from linear_with_vectors(folder / "defaults")


def train_both(folder: Path) -> None:
    """gensim reads the text as Ghirbal cleans it."""
    corpus, profile = folder / "cleaned.txt", get_profile("arab2vec")
    with corpus.open("w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for source in FILES for batch in stream_texts(source) for text in profile(batch))
    train_ours(corpus, folder / "ours", SIDE_BY_SIDE)
    train_gensim(corpus, folder / "gensim", SIDE_BY_SIDE)
    import_vectors(folder / "gensim", profile).save(folder / "peer")


def paper_table(folder: Path, name: str) -> Iterator[Figure]:
    train = task(name, "train")
    for model in MODELS:
        made = (create(model, vectors=str(folder / side), defended=False) for side in ("ours", "peer"))
        scores = [_macro_f1(one.fit(train.texts, train.labels), name) for one in made]
        yield Figure(f"{name}, {model}: macro-F1", *(f"{score:.1f}" for score in scores))


def linear_with_vectors(vectors: Path, names: Sequence[str] = ARABIC_TASKS) -> Iterator[Figure]:
    scores = []
    for name in names:
        scores.append(_macro_f1(ghirbal.train(task(name, "train"), vectors=str(vectors)), name))
        yield Figure(f"{name}, linear with vectors: macro-F1", f"{scores[-1]:.1f}")
    yield Figure("mean macro-F1, linear with vectors", f"{np.mean(scores):.1f}", target="79")


def _macro_f1(model: Model, name: str) -> float:
    test = task(name, "test")
    return 100 * float(f1_score(test.labels, model.predict(test.texts), average="macro"))
