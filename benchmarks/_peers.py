"""The classifiers that users would pick today, with their usual settings."""

import tempfile
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC


def tfidf(classifier):
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    return make_pipeline(make_union(words, characters), classifier)


def tfidf_svm(data):
    return tfidf(LinearSVC(C=0.5, class_weight="balanced")).fit(data.texts, data.labels)


def tfidf_logistic(data):
    return tfidf(LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=1000)).fit(data.texts, data.labels)


class FastText:
    def __init__(self, data):
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "train.txt")
            lines = (
                f"__label__{label} {' '.join(text.split())}\n"
                for text, label in zip(data.texts, data.labels, strict=True)
            )
            file.write_text("".join(lines), encoding="utf-8")
            settings = {"epoch": 25, "lr": 0.5, "wordNgrams": 2, "minn": 2, "maxn": 5, "dim": 50, "bucket": 500_000}
            self.model = fasttext.train_supervised(str(file), thread=2, verbose=0, **settings)

    def predict(self, texts):
        labels, _ = self.model.predict([text.replace("\n", " ") for text in texts])
        return [label.removeprefix("__label__") for (label,) in labels]
