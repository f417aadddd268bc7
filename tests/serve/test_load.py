"""Batches, full queues, failures and stopping. The model waits at a gate, so nothing here depends on timing."""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

pytest.importorskip("fastapi", reason="the serve extra is not installed")

from ghirbal.serve.batching import Batcher
from ghirbal.serve.guard import Guard
from ghirbal.serve.limits import Limits
from ghirbal.serve.metrics import Metrics


@pytest.fixture
def clients():
    with ThreadPoolExecutor(12) as pool:
        yield pool


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses_at_once(gated, clients):
    batches = gated.metric("ghirbal_batch_texts_count")
    with gated.gate_closed() as stopped:
        first = clients.submit(gated.classify, "WAIT")
        stopped()
        others = [clients.submit(gated.classify, "a" * length) for length in range(1, 8)]
        gated.until(lambda: gated.metric("ghirbal_queued_texts") == 8)
        refused = gated.classify("one too many")
        assert (refused.status, refused.headers["retry-after"]) == (429, "1")
        assert "queued_requests" in refused.json["detail"]
        assert (gated.ask("/ready").status, gated.ask("/health").status) == (503, 200)
    risks = [answer.result().json["results"][0]["risk"] for answer in (*others, first)]
    assert risks == pytest.approx([0.001, 0.002, 0.003, 0.004, 0.005, 0.006, 0.007, 0.004])
    assert gated.metric("ghirbal_batch_texts_count") == batches + 2
    assert gated.ask("/ready").status == 200


def test_a_post_that_breaks_the_model_fails_alone_and_is_not_logged(gated, clients):
    with gated.gate_closed() as stopped:
        clients.submit(gated.classify, "WAIT")
        stopped()
        answers = [clients.submit(gated.classify, text) for text in ("private one", "private BREAK", "private two")]
        gated.until(lambda: gated.metric("ghirbal_queued_texts") == 4)
    assert [answer.result().status for answer in answers] == [200, 500, 200]
    assert gated.ask("/v1/explain", {"texts": ["private BREAK"]}).status == 500
    assert gated.ask("/v1/classify?private", b"private").status == 400
    assert "ValueError" in gated.log
    assert "private" not in gated.log


def test_slow_explanations_fill_their_own_queue_and_do_not_hold_up_classification(gated, clients):
    with gated.gate_closed() as stopped:
        slow = [clients.submit(gated.ask, "/v1/explain", {"texts": ["WAIT here"]}) for _ in range(2)]
        stopped()
        gated.until(lambda: gated.metric("ghirbal_queued_jobs") == 2)
        assert gated.ask("/v1/explain", {"texts": ["another"]}).status == 429
        assert gated.classify("حمار").json["results"][0]["label"] == "offensive"
    assert [answer.result().status for answer in slow] == [200, 200]


def test_a_long_request_does_not_hold_up_a_short_one(gated, clients):
    with gated.gate_closed() as stopped:
        long = clients.submit(gated.classify, "WAIT", *["a" * 100] * 7)
        stopped()
        assert gated.classify("حمار").json["results"][0]["label"] == "offensive"
    assert len(long.result().json["results"]) == 8


def test_a_large_request_takes_turns_with_a_small_one():
    batches = []

    async def score(_, texts):
        batches.append(texts)
        return texts

    async def ask_both():
        batcher = Batcher(score, Limits())
        return await asyncio.gather(batcher(None, large), batcher(None, ["small"]))

    large = [str(number) for number in range(1_000)]
    assert asyncio.run(ask_both()) == [large, ["small"]]
    assert len(batches) > 3
    assert "small" in batches[1]


def test_bodies_that_never_end_are_bounded_and_time_out():
    limits = Limits(body_bytes=100, file_bytes=100, held_bytes=100, body_seconds=1)
    guard = Guard(None, {}, limits, None, Metrics())

    async def send_a_part():
        incoming, outgoing = asyncio.Queue(), asyncio.Queue()
        incoming.put_nowait({"type": "http.request", "body": b" " * 60, "more_body": True})
        scope = {"type": "http", "method": "POST", "path": "/", "headers": [(b"content-type", b"application/json")]}
        await guard(scope, incoming.get, outgoing.put)
        return outgoing.get_nowait()["status"]

    async def three_clients():
        return await asyncio.gather(*(send_a_part() for _ in range(3)))

    # The second round shows that the room is given back.
    assert [asyncio.run(three_clients()) for _ in range(2)] == [[408, 408, 503]] * 2


def test_a_killed_worker_is_replaced(gated, clients):
    with gated.gate_closed() as stopped:
        lost = clients.submit(gated.ask, "/v1/explain", {"texts": ["WAIT"]})
        stopped()
        children = psutil.Process(gated.process.pid).children()
        max((child for child in children if "spawn_main" in " ".join(child.cmdline())), key=lambda one: one.pid).kill()
        assert lost.result().status == 503
    assert gated.ask("/v1/explain", {"texts": ["again"]}).status == 200


def test_sigterm_finishes_what_was_accepted_and_takes_no_more(start, clients):
    service = start("gated_model:model")

    def is_closed():
        try:
            service.ask("/health")
        except OSError:
            return True

    with service.gate_closed() as stopped:
        accepted = [clients.submit(service.ask, "/v1/explain", {"texts": ["WAIT"]})]
        stopped()
        accepted += [clients.submit(service.classify, "WAIT") for _ in range(5)]
        service.until(lambda: service.metric("ghirbal_queued_texts") == 5)
        # As systemd does, to every process of the service.
        for process in [*psutil.Process(service.process.pid).children(), service.process]:
            process.send_signal(signal.SIGTERM)
        service.until(is_closed)
    assert [answer.result().status for answer in accepted] == [200] * 6
    assert service.process.wait() == 0
    assert len(service.log.splitlines()) == 1
