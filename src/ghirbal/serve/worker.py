"""A second process, of low priority, for slow work. It shares neither the interpreter's lock nor the model's state."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from typing import Any

from ghirbal.progress import log
from ghirbal.serve.answers import refusal_for
from ghirbal.serve.classifier import Classifier, ModelAddress
from ghirbal.serve.limits import Limits, Refusal

_NICENESS = 10
_open = cache(Classifier)


class Worker:
    """Runs `job(classifier, *arguments)`, one job at a time."""

    def __init__(self, classifier: Classifier, limits: Limits) -> None:
        self._run, self._limits = partial(_run, classifier.source, classifier.version), limits
        self.jobs = 0
        self._pool = self._start()

    def check_room(self) -> None:
        self._limits.check_room("queued_jobs", self.jobs)

    async def __call__[Made](self, job: Callable[..., Made], *arguments: Any) -> Made:
        self.check_room()
        self.jobs, pool = self.jobs + 1, self._pool
        try:
            return await asyncio.wrap_future(pool.submit(self._run, job, *arguments))
        except BrokenProcessPool:
            if pool is self._pool:
                log.error("The process for explanations and files stopped. Starting another.")
                self._pool = self._start()
            raise Refusal(503, "The process for explanations and files stopped. Try again.") from None
        finally:
            self.jobs -= 1

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)
        # Open the model now, before its files can be replaced.
        pool.submit(self._run, id)
        return pool


def _settle_in() -> None:
    # A signal to the whole group must not end the jobs that the service has accepted.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    # The readers' notes quote cells.
    log.setLevel("ERROR")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run[Made](source: ModelAddress, version: str, job: Callable[..., Made], *arguments: Any) -> Made:
    try:
        if (classifier := _open(source)).version != version:
            raise Refusal(503, "The model's files have changed since the service started. Restart it.")
        return job(classifier, *arguments)
    except Exception as error:
        raise refusal_for(error) from None
