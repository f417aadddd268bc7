"""Single posts to `linear` and `ready`, also while the model is reloaded and while the slowest known posts arrive."""

import asyncio
import os
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import ghirbal
from benchmarks._load import running
from benchmarks.harness import Figure
from benchmarks.serving import CONNECTIONS, linear_folder
from ghirbal.serve.limits import Limits
from ghirbal.serve.service import SHORT_CHARACTERS

_SECONDS = float(os.environ.get("SECONDS_A_LOAD", 15))
_RELOAD_SECONDS = 3
_SLOW_POSTS_A_SECOND = 5


def _slow_posts():
    """Spaced letters, dotless words and made-up Arabizi: at the limit, and as long as the short queue takes."""
    rng = Random(0)
    kinds = [("ابتثجحخدسشصعغفقلمنهوي", 1), ("ٮڡٯںحرسصطع", 6), ("abdefhiklmnorstuwy23579", 7)]
    for (letters, size), length in cycle(
        [(kind, n) for kind in kinds for n in (Limits.text_characters, SHORT_CHARACTERS)]
    ):
        yield " ".join("".join(rng.choices(letters, k=size)) for _ in range(length // size))[:length]


async def _reloading(folder):
    end = time.perf_counter() + _SECONDS
    while time.perf_counter() < end:
        Path(folder, "ghirbal.json").touch()
        await asyncio.sleep(min(_RELOAD_SECONDS, end - time.perf_counter()))


def _measure(name, folder, workers, target) -> Iterator[Figure]:
    model = ghirbal.load(folder)
    with running("ghirbal", "serve", folder, "--workers", str(workers), harmful=model.harmful_[0]) as service:
        # These wait for the helpers to start.
        service.load(service.requests(1, CONNECTIONS, 50), service.requests(0.1, 1, path="/v1/explain"))
        for beside in ("alone", "reloading", "slow posts", "reloading and slow posts"):
            others = [_reloading(folder)] if "reloading" in beside else []
            others += [service.posting(_slow_posts(), _SECONDS, _SLOW_POSTS_A_SECOND)] if "slow" in beside else []
            tally, *_ = service.load(service.requests(_SECONDS, CONNECTIONS), *others)
            failed = tally.statuses.total() - tally.statuses[200]
            measured = f"{tally.rate:,.0f}, {tally.milliseconds(0.99):.0f}, {failed}"
            yield Figure(f"{name}, {workers} worker(s), {beside}: a second, p99 in ms, failed", measured, "", target)
    yield Figure(f"{name}, {workers} worker(s): wrong answers", service.wrong_answers(model), "", "0")


def run() -> Iterator[Figure]:
    with linear_folder() as linear, TemporaryDirectory() as scratch:
        ghirbal.load("ready").save(ready := f"{scratch}/model")
        for workers in (1, 2):
            yield from _measure("linear", linear, workers, "5,000, under 50, 0")
            yield from _measure("ready", ready, workers, "2,000, under 50, 0")
