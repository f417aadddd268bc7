"""The service on osact4 models, beside a plain FastAPI wrapper. The load generator shares the machine."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from random import Random
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import numpy as np

import ghirbal
from benchmarks._load import post, running
from benchmarks.harness import SHARED, Figure, task, timed
from ghirbal.serve.limits import Limits

_TRANSFORMER = str(SHARED / "models" / "osact4-minilm")
CONNECTIONS = 32
_SECONDS, _SHORT_SECONDS = 15, 5
# More than the service's queue holds.
_BURST_CONNECTIONS = 900
# The generator cannot send ten times as many single posts as `linear` answers.
LINEAR_BURST_TEXTS = 100
_WRAPPER_PATHS = ("/threads", "/loop")


@contextmanager
def served(model):
    with running("ghirbal", "serve", model) as service:
        # The explanation also waits for its helper to start.
        service.load(service.requests(1, CONNECTIONS), service.requests(0.1, 1, path="/v1/explain"))
        yield service


@contextmanager
def linear_folder():
    with TemporaryDirectory() as scratch:
        ghirbal.train(task("osact4", "train")).save(folder := f"{scratch}/model")
        yield folder


def burst(name, service, texts) -> Iterator[Figure]:
    """Ten times as many requests a second as the service has just answered."""
    (capacity,) = service.load(service.requests(_SHORT_SECONDS, CONNECTIONS, texts))
    memory = [service.megabytes()]
    for _ in range(2):
        (flood,) = service.load(service.requests(_SHORT_SECONDS, _BURST_CONNECTIONS, texts, 10 * capacity.rate))
        memory.append(service.megabytes())
    offered = flood.statuses.total() / _SHORT_SECONDS / capacity.rate
    yield Figure(f"{name}: burst of {texts}-text requests, times capacity", f"{offered:.1f}", "", "10")
    yield Figure(f"{name}: answers in the burst, by status", str(dict(flood.statuses)))
    yield Figure(f"{name}: answered in the burst, share of capacity", f"{flood.rate / capacity.rate:.0%}")
    yield Figure(f"{name}: a refusal's p99, ms", f"{1000 * np.quantile(flood.refusal_waits, 0.99):.0f}")
    yield Figure(f"{name}: MB before, and after each of two bursts", ", ".join(f"{size:.0f}" for size in memory))


def _beside_wrapper(name, service, peer_model, texts, targets) -> Iterator[Figure]:
    loads = [(CONNECTIONS, 1), (1, 1), (2, texts)]
    (busy,) = service.load(service.requests(_SECONDS, CONNECTIONS))
    idle, large = (service.load(service.requests(_SHORT_SECONDS, *load))[0] for load in loads[1:])
    with running("benchmarks._plain_service", peer_model) as peer:
        peer.load(peer.requests(1, 2, path="/loop"))
        peer_busy, peer_idle, peer_large = (_best_route(peer, *load) for load in loads)
    rates = f"{busy.rate:,.0f} ({busy.rate / peer_busy.rate:.1f}x)", f"{peer_busy.rate:,.0f}"
    yield Figure(f"{name}: single posts a second, {CONNECTIONS} connections", *rates, targets[0])
    yield Figure(f"{name}: their p99, ms", *(f"{one.milliseconds(0.99):,.0f}" for one in (busy, peer_busy)), targets[1])
    yield Figure(f"{name}: median when idle, ms", *(f"{one.milliseconds(0.5):.1f}" for one in (idle, peer_idle)))
    rates = f"{large.rate * texts:,.0f} ({large.rate / peer_large.rate:.1f}x)", f"{peer_large.rate * texts:,.0f}"
    yield Figure(f"{name}: posts a second, {texts:,} a request", *rates)


def _best_route(peer, connections, texts):
    """The better of an ordinary route and one that blocks the event loop."""
    tallies = [peer.load(peer.requests(_SHORT_SECONDS, connections, texts, path=path))[0] for path in _WRAPPER_PATHS]
    return max(tallies, key=lambda tally: tally.rate)


def _beside_slow_work(name, service, texts) -> Iterator[Figure]:
    (alone,) = service.load(service.requests(_SHORT_SECONDS, 1, path="/v1/explain"))
    yield Figure(f"{name}: an explanation's median, ms", f"{alone.milliseconds(0.5):,.0f}")
    slow = {"explanations": {"path": "/v1/explain"}, f"{texts:,}-text requests": {"texts": texts}}
    for work, options in slow.items():
        single, _ = service.load(service.requests(_SHORT_SECONDS, 1), service.requests(_SHORT_SECONDS, 1, **options))
        waits = f"{single.milliseconds(0.5):.1f}, {single.milliseconds(0.99):.1f}"
        yield Figure(f"{name}: a single post's median and p99 beside {work}, ms", waits)


def _longest_posts(name, service) -> Iterator[Figure]:
    letters = Random(0).choices("ابتثجحخدسشصعغفقلمنهوي", k=Limits.text_characters)
    for kind, parts in {"ordinary text": map(post, range(1_000)), "spaced letters": letters}.items():
        body = json.dumps({"texts": [" ".join(parts)[: Limits.text_characters]]}).encode()
        request = Request(f"http://127.0.0.1:{service.port}/v1/classify", body, {"content-type": "application/json"})
        yield Figure(f"{name}: the longest post, of {kind}, ms", f"{1000 * timed(partial(urlopen, request))[1]:,.0f}")


def _measure(name, model, peer_model, large_texts, burst_texts, targets) -> Iterator[Figure]:
    with served(model) as service:
        yield from _beside_wrapper(name, service, peer_model, large_texts, targets)
        yield from _beside_slow_work(name, service, large_texts)
        yield from _longest_posts(name, service)
        yield from burst(name, service, burst_texts)
    yield Figure(f"{name}: wrong answers", service.wrong_answers(ghirbal.load(model)), "", "0")


def linear() -> Iterator[Figure]:
    with linear_folder() as folder:
        yield from _measure("linear", folder, "tfidf", 1_000, LINEAR_BURST_TEXTS, ("2,000", "under 50"))


def transformer() -> Iterator[Figure]:
    return _measure("transformer", _TRANSFORMER, _TRANSFORMER, 100, 1, ("3x", ""))


def run() -> Iterator[Figure]:
    yield from linear()
    yield from transformer()
