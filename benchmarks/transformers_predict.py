"""Scoring the osact4 test set with a fine-tuned MiniLM, against the `transformers` pipeline."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np

import ghirbal
from benchmarks.harness import SHARED, Figure, command, task, timed

MODEL = SHARED / "models" / "osact4-minilm"
# The scorers take turns, so that a change in the machine's load falls on all alike.
_TURNS = 5


def _pipeline():
    from transformers import pipeline

    classify = pipeline("text-classification", str(MODEL), dtype="float32", device="cpu")
    probe = task("osact4", "train").texts[:64]
    classify(probe[:2])
    seconds = {size: timed(partial(classify, probe, batch_size=size))[1] for size in (1, 2, 4, 8, 32)}
    size = min(seconds, key=seconds.get)

    def offensive(texts):
        found = classify(texts, batch_size=size)
        return [one["score"] if one["label"] == "offensive" else 1 - one["score"] for one in found]

    return offensive, size


def _ours(arithmetic):
    model = ghirbal.load(MODEL, exact=arithmetic == "float32")
    model.predict(["مرحبا"])
    return lambda texts: model.predict_proba(texts)[:, 1]


def _command_seconds():
    posts = SHARED / "data" / "tasks" / "osact4" / "test.csv"
    with TemporaryDirectory() as cache:
        return tuple(command("predict", MODEL, posts, XDG_CACHE_HOME=cache) for _ in range(2))


def run() -> Iterator[Figure]:
    texts, (peer, size) = task("osact4", "test").texts, _pipeline()
    scorers = {"pipeline": peer} | {name: _ours(name) for name in ("int8", "float32")}
    scores, seconds = defaultdict(list), Counter()
    for part in np.array_split(np.array(texts, object), _TURNS):
        for name, score in scorers.items():
            found, spent = timed(partial(score, part.tolist()))
            scores[name] += list(found)
            seconds[name] += spent
    expected, rate = np.array(scores.pop("pipeline")), f"{len(texts) / seconds['pipeline']:.0f} (batch {size})"
    for name, found in scores.items():
        speed = f"{len(texts) / seconds[name]:.0f} ({seconds['pipeline'] / seconds[name]:.2f}x)"
        yield Figure(f"{name}: posts a second", speed, rate, "4x")
        yield Figure(f"{name}: same labels", f"{np.mean((np.array(found) > 0.5) == (expected > 0.5)):.1%}", "", "99%")
        yield Figure(
            f"{name}: change of probability, 99th percentile", f"{np.quantile(abs(found - expected), 0.99):.1g}"
        )
        drift = max(abs(scorers[name]([text])[0] - together) for text, together in zip(texts[:40], found, strict=False))
        yield Figure(f"{name}: largest change when scored alone, 40 posts", f"{drift:.1g}")
    yield Figure("the whole command, first and second time", "{:.1f} s, {:.1f} s".format(*_command_seconds()))
