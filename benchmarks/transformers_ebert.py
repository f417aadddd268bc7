"""E-BERT's comparison at a size for two cores: an English BERT as it is, and adapted to Arabic, on mpold."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.harness import SHARED, Figure, task
from ghirbal.data import stream_texts
from ghirbal.models import create

ENGLISH = "google/bert_uncased_L-2_H-128_A-2"


def adapt(folder: Path) -> Iterator[Figure]:
    from ghirbal.estimators.transformer.pretraining.job import pretrain

    posts = [text for batch in stream_texts(SHARED / "data" / "corpus" / "posts-open.txt.gz") for text in batch]
    with TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus.txt")).write_text("\n".join(posts[::4]), encoding="utf-8")
        learned = pretrain(corpus, folder, encoder=ENGLISH, epochs=1, vocabulary_size=8_000)
    yield Figure("pretraining", f"{learned['tokens']:,} tokens, {learned['vocabulary']:,} pieces")
    yield Figure("masked words right", f"{learned['masked_word_accuracy']:.1%}")
    yield Figure("next sentence right", f"{learned['next_sentence_accuracy']:.1%}")


def fine_tune(encoder: str):
    """The labels that it gives the test posts, and its epochs."""
    train = task("mpold", "train")
    # The English vocabulary spells Arabic letter by letter, so a post needs more tokens than usual.
    model = create("ebert", encoder=encoder, max_tokens=256).fit(train.texts, train.labels)
    return model.predict(task("mpold", "test").texts), len(model.history_)


def compare(adapted, english) -> Iterator[Figure]:
    truth, rng = np.array(task("mpold", "test").labels), np.random.default_rng(0)

    def f1(labels, rows=slice(None)):
        return 100 * f1_score(truth[rows], labels[rows], average="macro")

    yield Figure("macro-F1: adapted, and as it is", f"{f1(adapted[0]):.1f}", f"{f1(english[0]):.1f}")
    yield Figure("accuracy", *(f"{100 * np.mean(labels == truth):.1f}" for labels, _ in (adapted, english)))
    yield Figure("epochs before early stopping", str(adapted[1]), str(english[1]))
    gains = [f1(adapted[0], rows) - f1(english[0], rows) for rows in rng.integers(len(truth), size=(500, len(truth)))]
    yield Figure("gain in macro-F1, 95% interval", "{:.1f} to {:.1f}".format(*np.quantile(gains, [0.025, 0.975])))


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from adapt(Path(folder))
        yield from compare(fine_tune(folder), fine_tune(ENGLISH))
