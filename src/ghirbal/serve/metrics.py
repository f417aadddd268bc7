"""Prometheus metrics. No label holds anything that a client wrote."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from ghirbal.serve.schemas import Details, Result

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_TEXTS = (1, 2, 4, 8, 16, 32, 64, 128)


class Metrics:
    def __init__(self, details: Details) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        about = {"kind": details["kind"], "version": details["model_version"]}
        Info("ghirbal_model", "The model served", registry=registry).info(about)
        requests = Counter("ghirbal_requests", "Requests answered", ["path", "status"], registry=registry)
        seconds = Histogram("ghirbal_request_seconds", "Time to answer", ["path"], buckets=_SECONDS, registry=registry)
        posts = Counter("ghirbal_posts", "Posts classified", ["label", "decision"], registry=registry)
        disguises = Counter("ghirbal_disguises", "Posts with each kind of disguise", ["kind"], registry=registry)
        # Looking a series up costs more than counting in it.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._posts, self._disguises = cache(posts.labels), cache(disguises.labels)
        self._unfamiliar = Counter("ghirbal_unfamiliar_script", "Posts in an unfamiliar script", registry=registry)
        self._batches = Histogram("ghirbal_batch_texts", "Texts in a batch", buckets=_TEXTS, registry=registry)

    def watch(self, name: str, description: str, read: Callable[[], float]) -> None:
        Gauge(f"ghirbal_{name}", description, registry=self.registry).set_function(read)

    def answered(self, path: str, status: int, seconds: float) -> None:
        self._requests(path, status).inc()
        self._seconds(path).observe(seconds)

    def classified(self, batch: list[Result]) -> list[Result]:
        self._batches.observe(len(batch))
        for result in batch:
            self._posts(result["label"], result["decision"] or "none").inc()
            for kind in result["disguises"]:
                self._disguises(kind).inc()
            if result["unfamiliar_script"]:
                self._unfamiliar.inc()
        return batch
