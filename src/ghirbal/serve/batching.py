"""Scoring the posts of concurrent requests together."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import islice

from ghirbal.serve.answers import refusal_for
from ghirbal.serve.classifier import Classifier
from ghirbal.serve.limits import Limits, Refusal

# Enough to hide the cost of a call, and little enough that a post never waits long behind a batch.
_BATCH_TEXTS, _BATCH_CHARACTERS = 128, 8_000
_GATHER_SECONDS, _GATHER_STEPS = 0.001, 5


@dataclass(eq=False)
class _Request[Made]:
    classifier: Classifier
    texts: list[str]
    done: asyncio.Future[None]
    results: list[Made] = field(default_factory=list)
    refusal: Refusal | None = None


class Batcher[Made]:
    """A batch is whatever came while the model was busy with the one before. An idle service never waits for more."""

    def __init__(self, classify: Callable[[Classifier, list[str]], Awaitable[list[Made]]], limits: Limits) -> None:
        self._classify, self._limits = classify, limits
        self._waiting: deque[_Request[Made]] = deque()
        self._draining: asyncio.Task[None] | None = None
        self.requests = self.texts = 0

    def check_room(self) -> None:
        self._limits.check_room("queued_requests", self.requests)
        self._limits.check_room("queued_texts", self.texts)

    async def __call__(self, classifier: Classifier, texts: list[str]) -> list[Made]:
        if not texts:
            return []
        self.check_room()
        request = _Request[Made](classifier, texts, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        self.requests, self.texts = self.requests + 1, self.texts + len(texts)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        await request.done
        if request.refusal:
            raise request.refusal
        return request.results

    async def _drain(self) -> None:
        while self._waiting:
            batch = self._take()
            await self._score(batch)
            for request in batch:
                if request.refusal is None and len(request.results) < len(request.texts):
                    self._queue_again(request)
                    continue
                self.requests, self.texts = self.requests - 1, self.texts - len(request.texts)
                if not request.done.cancelled():
                    request.done.set_result(None)
            if len(batch) > 1:
                await self._gather()

    async def _gather(self) -> None:
        """A call costs as much as several posts, so a busy service lets requests in for as long as they keep coming."""
        for _ in range(_GATHER_STEPS):
            if (before := self.texts) >= _BATCH_TEXTS:
                return
            await asyncio.sleep(_GATHER_SECONDS)
            if self.texts == before:
                return

    def _queue_again(self, request: _Request[Made]) -> None:
        """A large request takes turns with others, but not with those of a newer model: a helper holds only one."""
        if self._waiting and self._waiting[-1].classifier is not request.classifier:
            self._waiting.appendleft(request)
        else:
            self._waiting.append(request)

    def _take(self) -> dict[_Request[Made], list[str]]:
        batch: dict[_Request[Made], list[str]] = {}
        texts = characters = 0
        classifier = self._waiting[0].classifier
        while self._waiting and self._waiting[0].classifier is classifier:
            request = self._waiting.popleft()
            part = batch[request] = []
            for text in islice(request.texts, len(request.results), None):
                part.append(text)
                texts, characters = texts + 1, characters + len(text)
                if texts == _BATCH_TEXTS or characters >= _BATCH_CHARACTERS:
                    return batch
        return batch

    async def _score(self, batch: dict[_Request[Made], list[str]]) -> None:
        texts = [text for part in batch.values() for text in part]
        try:
            results = iter(await self._classify(next(iter(batch)).classifier, texts))
        except Exception as error:
            # A post that breaks the model must fail its own request alone.
            for request, part in batch.items():
                if len(batch) == 1:
                    request.refusal = refusal_for(error)
                else:
                    await self._score({request: part})
            return
        for request, part in batch.items():
            request.results += islice(results, len(part))
