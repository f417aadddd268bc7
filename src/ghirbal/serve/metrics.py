"""Prometheus metrics. No label holds anything that a client wrote."""

import os
from functools import cache
from pathlib import Path

from ghirbal.serve.classifier import Classifier
from ghirbal.serve.drift import Drift
from ghirbal.serve.schemas import Result

# prometheus_client reads this when it is imported, and then keeps each process's values in a file there.
_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_TEXTS = (1, 2, 4, 8, 16, 32, 64, 128)
_RISKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1)


def share_metrics(folder: Path) -> None:
    """Make every process answer with the sums of all. It must come before the first `Metrics`."""
    folder.mkdir()
    os.environ[_SHARED_FOLDER] = str(folder)


def forget_process(pid: int) -> None:
    from prometheus_client.multiprocess import mark_process_dead

    mark_process_dead(pid)  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self) -> None:
        from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
        from prometheus_client.multiprocess import MultiProcessCollector

        own = self._registry = CollectorRegistry()
        ProcessCollector(registry=own)
        if _SHARED_FOLDER in os.environ:
            self._registry = CollectorRegistry()
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        requests = Counter("ghirbal_requests", "Requests answered", ["path", "status"], registry=own)
        seconds = Histogram("ghirbal_request_seconds", "Time to answer", ["path"], buckets=_SECONDS, registry=own)
        posts = Counter("ghirbal_posts", "Posts classified", ["label", "decision"], registry=own)
        disguises = Counter("ghirbal_disguises", "Posts with each kind of disguise", ["kind"], registry=own)
        # Looking a series up costs more than counting in it.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._posts, self._disguises = cache(posts.labels), cache(disguises.labels)
        self._unfamiliar = Counter("ghirbal_unfamiliar_script", "Posts in an unfamiliar script", registry=own)
        self._batches = Histogram("ghirbal_batch_texts", "Texts in a batch", buckets=_TEXTS, registry=own)
        self._risks = Histogram("ghirbal_risk", "The risk of each post", buckets=_RISKS, registry=own)
        self._reloads = Counter("ghirbal_reloads", "Changes of the model or rules", ["outcome"], registry=own)
        for outcome in ("taken", "refused"):
            self._reloads.labels(outcome)

        def gauge(name: str, description: str, mode: str, *labels: str) -> Gauge:
            return Gauge(f"ghirbal_{name}", description, labels, registry=own, multiprocess_mode=mode)  # type: ignore[arg-type]

        self._model = gauge("model_info", "1 for the model served", "livemax", "kind", "version")
        self._texts = gauge("queued_texts", "Texts of the requests that wait to be classified", "livesum")
        self._jobs = gauge("queued_jobs", "Explanations and files that wait or run", "livesum")
        self._distance = gauge("risk_drift", "Recent risks' distance from those at calibration", "livemostrecent")
        self._served: tuple[str, str] | None = None
        self._drift = Drift(())

    def text(self) -> bytes:
        from prometheus_client import generate_latest

        return generate_latest(self._registry)

    def serving(self, classifier: Classifier) -> None:
        if self._served:
            self._model.labels(*self._served).set(0)
        self._served = classifier.details["kind"], classifier.version
        self._model.labels(*self._served).set(1)
        if (quantiles := classifier.model.policy_.risk_quantiles) != self._drift.quantiles:
            self._drift = Drift(quantiles)
            self._distance.set(float("nan"))

    def reloaded(self, outcome: str) -> None:
        self._reloads.labels(outcome).inc()

    def update_gauges(self, texts: int, jobs: int) -> None:
        self._texts.set(texts)
        self._jobs.set(jobs)
        self._distance.set(self._drift.distance())

    def answered(self, path: str, status: int, seconds: float) -> None:
        self._requests(path, status).inc()
        self._seconds(path).observe(seconds)

    def batched(self, texts: int) -> None:
        self._batches.observe(texts)

    def classified(self, results: list[Result]) -> None:
        for result in results:
            self._posts(result["label"], result["decision"] or "none").inc()
            for kind in result["disguises"]:
                self._disguises(kind).inc()
            if result["unfamiliar_script"]:
                self._unfamiliar.inc()
            if (risk := result["risk"]) is not None:
                self._risks.observe(risk)
                self._drift.risks.append(risk)
