"""The ready model on posts that it has never seen, and what it gives a model that is trained on few labels.

Set ARABIC_TOXIC_PYTHON to the Python of an environment with arabic-toxic 0.2.3, to measure that peer in the same run.
"""

import csv
import json
import os
import subprocess
import time
from collections.abc import Iterator
from random import Random

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score
from threadpoolctl import threadpool_limits

import ghirbal
from benchmarks.harness import SHARED, Figure, task
from ghirbal.data.abuse import bundled_rows

TARGETS = {"saudi": 84, "egyptian": 80, "arabizi": 72, "threats": 70, "lhsab": 86, "osact4": None, "mpold": None}
HARMLESS = ("clean", "normal")
PEER = """
import json, sys, time
from arabic_toxic import classify_many
classify_many(["مرحبا"])
texts, start = json.load(sys.stdin), time.perf_counter()
print(json.dumps([[bool(one["is_toxic"]) for one in classify_many(texts)], time.perf_counter() - start]))
"""


def rows_of(name: str) -> list[dict[str, str]]:
    """The second half of an evaluation file, or a task's test file."""
    half = SHARED / "data" / "evaluation" / f"{name}.csv"
    with (half if half.exists() else SHARED / "data" / "tasks" / name / "test.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return rows[len(rows) // 2 :] if half.exists() else rows


def macro_f1(truth, found) -> float:
    return 100 * f1_score(truth, found, average="macro")


def arabic_toxic(texts: list[str]) -> tuple[list[bool], float] | None:
    if python := os.environ.get("ARABIC_TOXIC_PYTHON"):
        one_core = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return json.loads(
            subprocess.check_output(
                [python, "-W", "ignore", "-c", PEER], input=json.dumps(texts).encode(), env=one_core
            )
        )
    return None


def unseen_sets(model: ghirbal.Model) -> Iterator[Figure]:
    for name, target in TARGETS.items():
        rows = rows_of(name)
        texts, truth = [row["text"] for row in rows], np.array([row["label"] not in HARMLESS for row in rows])
        found, peer = model.classify(texts), arabic_toxic(texts)
        scores, flagged = found.risks, found.labels == "harmful"
        if name == "threats":
            scores = found.categories["threat"]
            flagged = scores > model.policy_.category_threshold(list(model.categories_).index("threat"))
        ours = f"{macro_f1(truth, flagged):.1f} (ROC area {100 * roc_auc_score(truth, scores):.1f})"
        yield Figure(f"{name}: macro-F1", ours, f"{macro_f1(truth, peer[0]):.1f}" if peer else "", str(target or ""))
        stopped, blocked = ((found.decisions[~truth] != "allow").mean(), (found.decisions[~truth] == "block").mean())
        yield Figure(f"{name}: posts labelled harmless that are stopped; blocked", f"{stopped:.1%}; {blocked:.1%}")
        for kind in sorted({row.get("kind", "") for row, harmful in zip(rows, truth, strict=True) if harmful} - {""}):
            share = flagged[[row["kind"] == kind for row in rows]].mean()
            yield Figure(f"{name}: {kind} caught", f"{share:.0%}")


def everyday(model: ghirbal.Model) -> Iterator[Figure]:
    """Sets that were not collected for abuse. They hold some, so these are upper bounds on false alarms."""
    positive = [text for text, label in zip(*labelled("arsas"), strict=True) if str(label).lower() == "positive"]
    for name, texts in (("positive tweets of arsas", positive), ("tweets of covid", labelled("covid")[0])):
        decisions = model.decide(texts)
        yield Figure(
            f"{name}: stopped; blocked", f"{(decisions != 'allow').mean():.1%}; {(decisions == 'block').mean():.1%}"
        )
    rows = bundled_rows("group-check")
    flagged = model.predict([row["text"] for row in rows]) == "harmful"
    for kind, target in (("mention", "5%"), ("counter-speech", ""), ("attack", "80%")):
        yield Figure(
            f"fairness check, {kind}: flagged",
            f"{flagged[[row['kind'] == kind for row in rows]].mean():.0%}",
            "",
            target,
        )


def labelled(name: str, part: str = "test") -> tuple[list[str], list[str]]:
    posts = task(name, part)
    return posts.texts, posts.labels


def few_labels() -> Iterator[Figure]:
    train, test = (
        [
            (text, "clean" if label in HARMLESS else "offensive")
            for text, label in zip(*labelled("lhsab", part), strict=True)
        ]
        for part in ("train", "test")
    )
    texts, truth = zip(*test, strict=True)
    for name, samples, target in (
        ("300", [Random(seed).sample(train, 300) for seed in range(3)], "86"),
        ("all", [train], "89"),
    ):
        ours, alone = (
            np.mean([macro_f1(truth, ghirbal.train(posts, knowledge=knowledge).predict(texts)) for posts in samples])
            for knowledge in (True, False)
        )
        yield Figure(
            f"train on {name} of lhsab's posts, harmful or not",
            f"{ours:.1f}",
            f"{alone:.1f} without the ready model",
            target,
        )


def speed(model: ghirbal.Model) -> Iterator[Figure]:
    texts = labelled("lhsab", "train")[0] + labelled("arsas")[0]
    rates = []
    with threadpool_limits(1):
        for work in (model.classify, model.predict_proba):
            work(texts[:200])
            start = time.perf_counter()
            work(texts)
            rates.append(len(texts) / (time.perf_counter() - start))
    peer = arabic_toxic(texts[::4])
    ours, theirs = "{:,.0f}; {:,.0f}".format(*rates), f"{len(texts[::4]) / peer[1]:,.0f}" if peer else ""
    yield Figure("posts a second on one core: `classify`; `predict_proba`", ours, theirs, "10,000")


def run() -> Iterator[Figure]:
    model = ghirbal.load("ready")
    yield from unseen_sets(model)
    yield from everyday(model)
    yield from speed(model)
    yield from few_labels()
