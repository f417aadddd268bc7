"""A process of low priority, for slow work. It shares neither the interpreter's lock nor the model's state."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ghirbal.progress import log
from ghirbal.serve.answers import refusal_for
from ghirbal.serve.classifier import Classifier, ModelAddress
from ghirbal.serve.limits import Limits, Refusal

_NICENESS = 10
_open = lru_cache(maxsize=1)(Classifier)


class Helper:
    """Runs `job(classifier, *arguments)` on its own copy of the classifier, one job at a time."""

    def __init__(self, work: str, limits: Limits) -> None:
        self._work, self._limits = work, limits
        self.jobs = 0
        self._pool = _start()

    def prepare(self, classifier: Classifier) -> None:
        """Open the model now, so that the first job does not wait for it."""
        # The next job replaces a process that has died.
        with suppress(BrokenProcessPool):
            self._pool.submit(_run, classifier.source, classifier.version, self._limits, id)

    def check_room(self) -> None:
        self._limits.check_room("queued_jobs", self.jobs)

    async def __call__[Made](self, classifier: Classifier, job: Callable[..., Made], *arguments: Any) -> Made:
        self.check_room()
        self.jobs, pool = self.jobs + 1, self._pool
        try:
            done = pool.submit(_run, classifier.source, classifier.version, self._limits, job, *arguments)
            return await asyncio.wrap_future(done)
        except BrokenProcessPool:
            if pool is self._pool:
                log.error(f"The process for {self._work} stopped. Starting another.")
                self._pool = _start()
                self.prepare(classifier)
            raise Refusal(503, f"The process for {self._work} stopped. Try again.") from None
        finally:
            self.jobs -= 1

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _start() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)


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


def _run[Made](source: ModelAddress, version: str, limits: Limits, job: Callable[..., Made], *arguments: Any) -> Made:
    try:
        if (classifier := _open(source, limits)).version != version:
            raise Refusal(503, "The model's files are changing. Try again.")
        return job(classifier, *arguments)
    except Exception as error:
        raise refusal_for(error) from None
