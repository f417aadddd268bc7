"""Bad requests, limits and access."""

import re
import socket
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"texts": [', 400),
        (b'{"texts": ["\xff\xfe"]}', 400),
        (b"[" * 100_000, 400),
        (b'{"texts": [' + b"9" * 5_000 + b"]}", 400),
        (b"", 422),
        (b"null", 422),
        (b'{"texts": "one string"}', 422),
        (b'{"texts": [1, null, NaN]}', 422),
        (b'{"text": ["a"]}', 422),
        (b'{"texts": ["a"], "\\ud800": 1}', 422),
    ],
    ids=range(10),
)
def test_a_malformed_body_is_refused_with_a_reason(linear, body, status):
    for path in ("/v1/classify", "/v1/explain"):
        answer = linear.ask(path, body)
        assert answer.status == status
        assert 10 < len(answer.json["detail"]) < 300


@pytest.mark.parametrize(
    ("path", "body", "named"),
    [
        ("/v1/classify", {"texts": ["a"] * 1_001}, "texts, which is 1,000"),
        ("/v1/classify", {"texts": ["a", "a" * 20_001]}, "Text 2 has 20,001 characters; the limit text_characters"),
        ("/v1/explain", {"texts": ["a"] * 33}, "explained_texts"),
        ("/v1/explain", {"texts": ["a" * 15_000] * 2}, "explained_characters"),
        ("/v1/explain", {"texts": ["a"], "method": "attention"}, "shap"),
        ("/v1/disguise", {"text": "a" * 20_001}, "text_characters"),
    ],
)
def test_a_limit_is_named(linear, path, body, named):
    answer = linear.ask(path, body)
    assert answer.status == 422
    assert named in answer.json["detail"]


def test_the_manual_states_every_limit(linear):
    manual = (Path(__file__).parents[2] / "docs" / "serving.md").read_text(encoding="utf-8")
    stated = {name: int(value.replace(",", "")) for name, value in re.findall(r"`(\w+)` \| ([\d,]+) \|", manual)}
    assert stated == linear.ask("/v1/model").json["limits"]


def test_requests_at_the_limits_pass(linear):
    assert len(linear.classify(*["a"] * 999, "صباح " * 4_000).json["results"]) == 1_000


def test_a_large_body_is_refused_whether_or_not_it_states_its_length(linear):
    # Nothing is sent after the headers here, so this refusal cannot have waited for the body.
    for answer in (
        linear.ask("/v1/classify", b"", content_length="2000001"),
        linear.ask("/v1/classify", iter([b" " * 1_000_001] * 2)),
    ):
        assert answer.status == 413
        assert "body_bytes" in answer.json["detail"]


def test_a_file_with_too_many_rows_is_refused(gated):
    answer = gated.ask("/v1/upload", b"text\n" + b"one post\n" * 301, content_type="application/octet-stream")
    assert answer.status == 422
    assert "file_rows" in answer.json["detail"]


def test_endless_headers_are_refused(linear):
    with socket.create_connection(("127.0.0.1", int(linear.port))) as client:
        client.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\nLong: " + b"a" * 65_500)
        assert client.recv(100).startswith(b"HTTP/1.1 400")


def test_with_a_key_only_the_page_and_the_probes_are_open(gated):
    for path in ("/v1/model", "/metrics"):
        assert [gated.ask(path, authorization=key).status for key in (None, "Bearer wrong", "Bearer é")] == [401] * 3
        assert gated.ask(path, authorization=None, x_api_key=gated.key).status == 200
    for path in ("classify", "explain", "disguise", "upload", "download"):
        assert gated.ask(f"/v1/{path}", {}, authorization=None).status == 401
    for path in ("/", "/main.js", "/health", "/ready", "/openapi.json"):
        assert gated.ask(path, authorization=None).status == 200


def test_other_sites_pages_cannot_use_the_service(linear):
    body = {"texts": ["a"]}
    assert linear.ask("/v1/classify", body, origin=linear.url).status == 200
    assert linear.ask("/v1/classify", body, origin="http://site.example").status == 403
    assert linear.ask("/v1/classify", body, sec_fetch_site="cross-site").status == 403
    assert linear.ask("/v1/classify", body, content_type="text/plain").status == 415
    assert linear.ask("/v1/model", host="site.example").status == 403


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "needs an API key"),
        (["--host", "::"], "needs an API key"),
        (["--host", "somewhere"], "--host takes an address"),
        (["--set", "text=1"], "text_characters"),
        (["--set", "texts=0"], "above 0"),
        (["--script", "Elvish"], "Arabic, Latin"),
        ([], "no model"),
    ],
)
def test_the_command_refuses(cli, monkeypatch, options, message):
    pytest.importorskip("fastapi", reason="the serve extra is not installed")
    monkeypatch.delenv("GHIRBAL_API_KEY", raising=False)
    done = cli("serve", "absent", "--port", 0, *options)
    assert done.code == 2
    assert message in done.err


def test_a_taken_port_and_a_short_key_are_refused(cli, linear, tmp_path):
    assert "Change --port" in cli("serve", "absent", "--port", linear.port).err
    (tmp_path / "key").write_text("short\n")
    assert "16 to 1,000" in cli("serve", "absent", "--api-key-file", tmp_path / "key").err
