"""Starting a service, sending it posts that never repeat, and checking its answers."""

import asyncio
import gzip
import json
import re
import socket
import subprocess
import sys
import time
from array import array
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from random import Random

import numpy as np
import psutil
import uvloop

from benchmarks.harness import SHARED

_TOLERANCE = 1e-4
_HEAD = b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
_length_in = re.compile(rb"content-length: (\d+)").search


@cache
def _corpus():
    files = sorted((SHARED / "data" / "corpus").glob("posts-*.txt.gz"))
    posts = sorted({line for file in files for line in gzip.decompress(file.read_bytes()).decode().split("\n") if line})
    Random(0).shuffle(posts)
    return posts


def post(number):
    """Once the corpus is used up, it starts again with the round's number after each post."""
    rounds, at = divmod(number, len(_corpus()))
    return f"{_corpus()[at]} {rounds}" if rounds else _corpus()[at]


@cache
def _escaped():
    """JSON strings without their closing quote, made ahead since the generator shares the service's cores."""
    return [json.dumps(text, ensure_ascii=False).encode()[:-1] for text in _corpus()]


def _body(numbers):
    posts = _escaped()
    places = (divmod(number, len(posts)) for number in numbers)
    return b'{"texts":[%s]}' % b",".join(posts[at] + (b' %d"' % rounds if rounds else b'"') for rounds, at in places)


async def _exchange(reader, writer, path, body):
    writer.write(_HEAD % (path.encode(), len(body)) + body)
    head = await reader.readuntil(b"\r\n\r\n")
    return await reader.readexactly(int(_length_in(head)[1])), int(head[9:12])


@dataclass
class Tally:
    seconds: float = 0
    statuses: Counter = field(default_factory=Counter)
    waits: array = field(default_factory=lambda: array("d"))
    refusal_waits: array = field(default_factory=lambda: array("d"))

    @property
    def rate(self):
        return len(self.waits) / self.seconds

    def milliseconds(self, quantile):
        return 1000 * np.quantile(self.waits, quantile)


class Service:
    def __init__(self, process, port, harmful):
        self.process, self.port, self.sent = psutil.Process(process.pid), port, 0
        self.harmful = harmful
        # Of each answered post: its number, whether its label was the harmful one, and its score for that.
        self.answers = array("d")

    def megabytes(self):
        return sum(one.memory_info().rss for one in [self.process, *self.process.children(recursive=True)]) / 1e6

    def load(self, *loads):
        """Run `requests` side by side, and give their tallies."""

        async def together():
            return await asyncio.gather(*loads)

        _escaped()
        return uvloop.run(together())

    async def requests(self, seconds, connections, texts=1, rate=None, path="/v1/classify"):
        """Each connection asks again as soon as it is answered; with a `rate`, when the next request is due."""
        streams = [await asyncio.open_connection("127.0.0.1", self.port) for _ in range(connections)]
        tally, tickets, start = Tally(), count(), time.perf_counter()

        async def client(reader, writer):
            while (now := time.perf_counter()) < start + seconds:
                if rate and (due := start + next(tickets) / rate) > now:
                    if due > start + seconds:
                        break
                    await asyncio.sleep(due - now)
                await self._ask(reader, writer, path, texts, tally)
            writer.close()

        await asyncio.gather(*(client(*stream) for stream in streams))
        tally.seconds = time.perf_counter() - start
        return tally

    async def posting(self, texts, seconds, rate):
        """These texts, one at a time, at most `rate` a second."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            body = json.dumps({"texts": [next(texts)]}).encode()
            (_, status), _ = await asyncio.gather(
                _exchange(reader, writer, "/v1/classify", body), asyncio.sleep(1 / rate)
            )
            assert status == 200
        writer.close()

    async def _ask(self, reader, writer, path, texts, tally):
        numbers = range(self.sent, self.sent + texts)
        self.sent, body, start = numbers.stop, _body(numbers), time.perf_counter()
        content, status = await _exchange(reader, writer, path, body)
        tally.statuses[status] += 1
        (tally.waits if status == 200 else tally.refusal_waits).append(time.perf_counter() - start)
        for number, result in zip(numbers, json.loads(content)["results"], strict=True) if status == 200 else ():
            self.answers.extend((number, result["label"] == self.harmful, result["scores"][self.harmful]))

    def wrong_answers(self, model):
        """How many of the answers so far differ from the library's."""
        numbers, flagged, scores = np.reshape(self.answers, (-1, 3)).T
        expected = model.predict_proba([post(int(number)) for number in numbers])
        harmful = model.classes_.tolist().index(self.harmful)
        other_label = (model.policy_.choose(expected) == harmful) != flagged
        wrong = other_label | (abs(expected[:, harmful] - scores) > _TOLERANCE)
        return f"{wrong.sum():,} of {len(wrong):,}"


@contextmanager
def running(*arguments, harmful="offensive"):
    """The service that `python -m ARGUMENTS --port N` starts."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", *arguments, "--port", str(port)]) as process:
        try:
            while not _listens(port):
                if process.poll() is not None:
                    raise RuntimeError("The service did not start.")
                time.sleep(0.1)
            yield Service(process, port, harmful)
        finally:
            process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
