"""A fine-tuned MiniLM distilled into `chars`, with no help from the ready model."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sklearn.metrics import f1_score
from transformers import pipeline

import ghirbal
from benchmarks.harness import SHARED, Figure, task, timed
from ghirbal.data import stream_texts

TEACHER = SHARED / "models" / "osact4-minilm"
_POSTS, _TIMED_POSTS = 15_000, 200


def run() -> Iterator[Figure]:
    posts = [text for batch in stream_texts(SHARED / "data" / "corpus" / "posts-open.txt.gz") for text in batch]
    teacher, test = ghirbal.load(TEACHER), task("osact4", "test")
    with TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus.txt")).write_text("\n".join(Random(0).sample(posts, _POSTS)), encoding="utf-8")
        student = ghirbal.train(task("osact4", "train"), "chars", teacher=teacher, corpus=corpus, knowledge=False)
    ours, theirs = (100 * f1_score(test.labels, one.predict(test.texts), average="macro") for one in (student, teacher))
    yield Figure("macro-F1 on osact4", f"{ours:.1f}", f"the teacher {theirs:.1f}", "within 1")
    peer = pipeline("text-classification", str(TEACHER), dtype="float32", device="cpu")
    peer(test.texts[:2])
    ours = len(test.texts) / timed(lambda: student.predict(test.texts))[1]
    theirs = _TIMED_POSTS / timed(lambda: peer(test.texts[:_TIMED_POSTS]))[1]
    yield Figure("posts a second", f"{ours:,.0f} ({ours / theirs:.0f}x)", f"the pipeline {theirs:.0f}", "100x")
