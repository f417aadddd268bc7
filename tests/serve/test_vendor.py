"""A service at a URL as MODEL: mocks on loopback, and Ghirbal's own service in each protocol."""

import gc
import json
import socket
import threading
from collections import Counter
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

import ghirbal
from ghirbal.errors import InputError
from ghirbal.estimators.vendor import client
from ghirbal.estimators.vendor.address import Address

KEY = "a-vendors-key"
POSTS = [(f"يا حمار رقم {number}", "offensive") for number in range(6)] + [("صباح الخير يا جماعة", "clean")]


class Mock(BaseHTTPRequestHandler):
    """Flags one word, with a score below a half. `troubles` are the answers to give first."""

    def do_POST(self):
        asked, server = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server
        server.seen.append(
            SimpleNamespace(texts=asked["input"], key=self.headers["authorization"], at=server.clock.now)
        )
        scores = [0.4 if "حمار" in text else 0.1 for text in asked["input"]]
        usual = {"results": [{"flagged": score > 0.3, "category_scores": {"hate": score}} for score in scores]}
        status, headers, content = server.troubles.pop(0) if server.troubles else (200, {}, usual)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def clock(monkeypatch, tmp_path):
    """Time passes only in sleep."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    clock = SimpleNamespace(now=1e9)
    clock.time = clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(client, "time", clock)
    return clock


@pytest.fixture
def mock(clock):
    with HTTPServer(("127.0.0.1", 0), Mock) as server:
        server.seen, server.troubles, server.clock = [], [], clock
        server.url = f"http://127.0.0.1:{server.server_port}/v1/moderations"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("path", ["", "/v1/classify", "/v1", "/v1alpha1/comments:analyze"])
def test_each_protocol_gives_the_served_models_verdicts(categorised, monkeypatch, path):
    service, model = categorised
    for name in ("GHIRBAL_API_KEY", "OPENAI_API_KEY", "PERSPECTIVE_API_KEY"):
        monkeypatch.setenv(name, service.key)
    texts = ["يا غبي يا حمار", "صباح الخير يا جماعة", "سأقتلك غدا"]
    vendor = ghirbal.load(service.url + path)
    assert vendor.predict(texts).tolist() == model.predict(texts).tolist() == ["harmful", "harmless", "harmful"]
    assert len(vendor.predict(["", "\ud800"])) == 2
    if path != "/v1":
        np.testing.assert_allclose(vendor.predict_proba(texts), model.predict_proba(texts), atol=1e-9)


def test_requests_keep_to_the_rate_and_batch_and_no_text_goes_twice(mock):
    vendor, texts = ghirbal.load(f"{mock.url}#rate=2&batch=3"), [text for text, _ in POSTS]
    assert vendor.predict(texts * 2).tolist() == (["harmful"] * 6 + ["harmless"]) * 2
    vendor.predict(texts)
    assert [(len(one.texts), one.at - 1e9, one.key) for one in mock.seen] == [
        (count, at, f"Bearer {KEY}") for count, at in ((3, 0), (3, 0.5), (1, 1))
    ]


def test_a_busy_service_is_waited_for_as_long_as_it_asks(mock):
    date = formatdate(1e9 + 40, usegmt=True)
    mock.troubles = [(429, {"Retry-After": "7"}, {}), (503, {"Retry-After": date}, {}), (500, {}, {})]
    assert ghirbal.load(mock.url).predict(["يا حمار"]).tolist() == ["harmful"]
    assert [one.at - 1e9 for one in mock.seen] == [0, 7, 40, 44]


def test_an_audit_says_its_cost_stops_at_its_budget_and_resumes(mock, cli, tmp_path):
    ghirbal.data.write_table(posts := tmp_path / "posts.csv", ["text", "label"], map(list, POSTS))
    options = [posts, "--attack", "visual", "--attack", "diacritics", "--queries", 20, "--json", "-o"]
    stopped = cli("audit", f"{mock.url}#budget=3", *options, tmp_path / "audit")
    assert (stopped.code, len(mock.seen)) == (2, 3)
    assert stopped.err.index("Posts will be sent") < stopped.err.index("may take") < stopped.err.index("is spent")
    assert all(b"\\u" not in path.read_bytes() for path in (tmp_path / "cache").rglob("*.jsonl"))
    resumed = cli("audit", mock.url, *options, tmp_path / "audit")
    assert resumed.code == 0
    assert set(Counter(text for one in mock.seen for text in one.texts).values()) == {1}
    gc.collect()
    assert list((tmp_path / "cache").rglob("*.jsonl")) == []
    assert json.loads(cli("audit", mock.url, *options, tmp_path / "whole").out) == json.loads(resumed.out)
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / "audit").iterdir())


def test_evaluate_and_compare_take_a_url(mock, cli, defended, tmp_path):
    ghirbal.data.write_table(posts := tmp_path / "posts.csv", ["text", "label"], map(list, POSTS))
    assert ghirbal.evaluate(mock.url, posts).errors == []
    defended.save(tmp_path / "model")
    compared = cli("compare", mock.url, tmp_path / "model", posts, "--json")
    assert [entry["kind"] for entry in json.loads(compared.out)["models"]] == ["vendor", "linear"]


@pytest.mark.parametrize(
    ("troubles", "said"),
    [
        ([(401, {}, {"error": {"message": f"Wrong key {KEY}."}})], r"401: Wrong key \[the key\]"),
        ([(307, {"Location": "/elsewhere/moderations"}, {})], "307"),
        ([(429, {"Retry-After": "86400"}, {})], "1,440 minutes"),
        ([(429, {}, {})] * 8, "8 times"),
        ([(200, {}, {"results": []})], "did not answer as"),
        ([(200, {}, {"results": [{"flagged": True, "category_scores": {"hate": 7}}]})], "did not answer as"),
        ([(200, {}, "a page")], "did not answer as"),
    ],
)
def test_a_failure_is_named(mock, troubles, said):
    mock.troubles = list(troubles)
    with pytest.raises(InputError, match=said):
        ghirbal.load(mock.url).predict(["a"])
    assert len(mock.seen) == len(troubles)


def test_a_service_that_is_not_running_is_named():
    # The port is this test's own, and nothing listens on it.
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot be reached"):
            ghirbal.load(f"http://127.0.0.1:{unheard.getsockname()[1]}")


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("?key=secret", "key_from"),
        ("/other", "protocol"),
        ("#rate=0", "above 0"),
        ("#rate=nan", "above 0"),
        ("#speed=1", "budget"),
        ("#key_from=ABSENT", "no variable"),
    ],
)
def test_a_bad_url_is_refused_before_any_request(mock, ending, said):
    with pytest.raises(InputError, match=said) as refused:
        ghirbal.load(mock.url + ending)
    assert (mock.seen, "secret" in str(refused.value)) == ([], False)


def test_a_customary_key_is_only_for_its_own_vendor():
    """Parsing an address sends nothing."""
    assert Address.of("https://vendor.invalid/v1").key is None
    assert Address.of("https://vendor.invalid/v1#key_from=OPENAI_API_KEY").key == KEY
