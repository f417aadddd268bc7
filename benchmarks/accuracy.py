"""Clean macro-F1 of the default model, beside the three usual baselines."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import f1_score

import ghirbal
from benchmarks._peers import FastText, tfidf_logistic, tfidf_svm
from benchmarks.defence import flagged, parted, recall_at
from benchmarks.harness import ARABIC_TASKS, Figure, task

ENGLISH_TASKS = ("sst2", "ag_news", "yahoo")


def macro_f1(model, test):
    return 100 * f1_score(test.labels, model.predict(test.texts), average="macro")


def run() -> Iterator[Figure]:
    scores = {}
    for name in (*ARABIC_TASKS, *ENGLISH_TASKS):
        train, test = task(name, "train"), task(name, "test")
        model, undefended = ghirbal.train(train), ghirbal.train(train, defended=False)
        peers = [macro_f1(peer(train), test) for peer in (tfidf_svm, tfidf_logistic, FastText)]
        scores[name] = ours, plain, _ = macro_f1(model, test), macro_f1(undefended, test), max(peers)
        theirs = "SVM {:.1f}, logistic {:.1f}, fastText {:.1f}".format(*peers)
        yield Figure(f"{name}: macro-F1", f"{ours:.1f} ({plain:.1f} undefended)", theirs)
        if model.harmful_:
            posts = parted(model, test)
            ours, plain = (recall_at(each, *posts, flagged(model, posts[1])) for each in (model, undefended))
            yield Figure(
                f"{name}: recall at equal false positives", f"{ours:.1f}", f"{plain:.1f} undefended", "within 2"
            )
    ours, plain, best = np.mean([scores[name] for name in ARABIC_TASKS], axis=0)
    yield Figure(
        "mean of the seven Arabic tasks", f"{ours:.1f} ({plain:.1f} undefended)", f"best of each {best:.1f}", "77.9"
    )
