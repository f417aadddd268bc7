"""Seconds for each command in a new process, and for its Python call, on inputs of several sizes and shapes."""

import csv
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from itertools import islice
from pathlib import Path
from random import Random

import ghirbal
from benchmarks.harness import SHARED, Figure, command, task, timed
from ghirbal.data import stream_texts
from ghirbal.explainers import explain_many
from ghirbal.vectors import Posts, train_vectors

LARGE, LONG, ATTACKED = 70_000, 500, 50
CALLS = {
    "train posts.csv -o model": lambda: ghirbal.train("posts.csv").save("model"),
    "predict model posts.csv -o scored.csv": lambda: ghirbal.predict_file("model", "posts.csv", "scored.csv"),
    "clean posts.csv -o cleaned.csv": lambda: ghirbal.clean_file("posts.csv", "cleaned.csv"),
    "evaluate model posts.csv": lambda: ghirbal.evaluate("model", "posts.csv"),
    "compare model model posts.csv": lambda: ghirbal.compare(["model", "model"], "posts.csv"),
    "explain model --file few.csv": lambda: explain_many("model", ghirbal.read("few.csv").texts),
    "audit model few.csv -o audit": lambda: ghirbal.audit("model", "few.csv"),
    "vectors train posts.csv -o vectors": lambda: train_vectors(Posts(["posts.csv"]), "vectors"),
}


def inputs():
    """Rows of text and label. The large set is labelled by a model, since no public one is that large."""
    comments, rng = task("mpold", "train"), Random(0)
    rows = list(zip(comments.texts, comments.labels, strict=True))
    yield "100 comments", rows[:100]
    yield f"{len(rows):,} comments", rows
    corpus = stream_texts(SHARED / "data/corpus/posts-other.txt.gz")
    posts = list(islice((post for batch in corpus for post in batch), LARGE))
    yield f"{LARGE:,} posts", list(zip(posts, ghirbal.train(comments, defended=False).predict(posts), strict=True))
    harmless = [text for text, label in rows if label != "offensive"]
    yield (
        f"{LONG} of 20 comments each",
        [(" ".join([text, *rng.sample(harmless, 19)]), label) for text, label in rows[:LONG]],
    )
    topics = task("yahoo", "train")
    yield f"{len(topics):,} English questions", list(zip(topics.texts, topics.labels, strict=True))
    tasks = {name: task(name, "train") for name in ("astd", "osact4", "extremism", "covid")}
    rows = [
        (text, f"{name} {label}")
        for name, data in tasks.items()
        for text, label in zip(data.texts, data.labels, strict=True)
    ]
    yield "4,000 posts in ten classes", rng.sample(rows, 4000)


def write_inputs(rows):
    for name, part in {"posts.csv": rows, "few.csv": rows[:ATTACKED]}.items():
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *part])


def run() -> Iterator[Figure]:
    for name, rows in inputs():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(rows)
            for line, call in CALLS.items():
                seconds = command(*line.split()), timed(call)[1]
                yield Figure(f"{name}: `{line}`", "{:.2f} s; in Python {:.2f} s".format(*seconds))
