"""One process's model, and the queues through which requests reach it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ghirbal.serve.batching import Batcher
from ghirbal.serve.classifier import Classifier
from ghirbal.serve.helper import Helper
from ghirbal.serve.limits import Limits
from ghirbal.serve.metrics import Metrics
from ghirbal.serve.schemas import Result

# A request with more characters goes to a helper, so that no short post waits while it is read.
SHORT_CHARACTERS = 600
# JSON may spend twelve bytes on a character, and a protocol adds its own fields.
_SURELY_LONG_BYTES = 12 * SHORT_CHARACTERS + 1_000


class Service:
    """A request takes `classifier` once and passes it on, so that one model gives all of its answer."""

    def __init__(self, classifier: Classifier, limits: Limits, metrics: Metrics) -> None:
        self.limits, self.metrics = limits, metrics
        self._thread = ThreadPoolExecutor(1, "classify")
        self._reader, self._explainer = Helper("long requests", limits), Helper("explanations and files", limits)
        self._short, self._long = Batcher(self._score_here, limits), Batcher(self._score_in_helper, limits)
        self._masks = Batcher(self._mask_in_helper, limits)
        self.take_up(classifier)

    def take_up(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self.metrics.serving(classifier)
        for helper in (self._reader, self._explainer):
            helper.prepare(classifier)

    async def classify(self, classifier: Classifier, texts: list[str], mask: bool = False) -> list[Result]:
        """For posts, which the metrics count."""
        self.limits.check_texts(texts)
        results = await self.results(classifier, texts)
        if mask:
            for result, masked in zip(results, await self._masks(classifier, texts), strict=True):
                result["masked"] = masked
        self.metrics.classified(results)
        return results

    async def results(self, classifier: Classifier, texts: list[str]) -> list[Result]:
        queue = self._short if sum(map(len, texts)) <= SHORT_CHARACTERS else self._long
        return await queue(classifier, texts)

    async def job[Made](self, classifier: Classifier, job: Callable[..., Made], *arguments: Any) -> Made:
        return await self._explainer(classifier, job, *arguments)

    def check_room_for_posts(self, body_bytes: int) -> None:
        (self._long if body_bytes > _SURELY_LONG_BYTES else self._short).check_room()

    def check_room_for_job(self, _: int) -> None:
        self._explainer.check_room()

    def check_ready(self) -> None:
        self._short.check_room()
        self._long.check_room()

    def update_gauges(self) -> None:
        self.metrics.update_gauges(self._short.texts + self._long.texts, self._explainer.jobs)

    def close(self) -> None:
        self._reader.close()
        self._explainer.close()

    async def _score_here(self, classifier: Classifier, texts: list[str]) -> list[Result]:
        self.metrics.batched(len(texts))
        return await asyncio.get_running_loop().run_in_executor(self._thread, classifier, texts)

    async def _score_in_helper(self, classifier: Classifier, texts: list[str]) -> list[Result]:
        self.metrics.batched(len(texts))
        return await self._reader(classifier, Classifier.__call__, texts)

    async def _mask_in_helper(self, classifier: Classifier, texts: list[str]) -> list[str]:
        return await self._reader(classifier, Classifier.mask, texts)
