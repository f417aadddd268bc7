"""Downloads, from a server on loopback alone."""

import csv
import hashlib
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import ghirbal
from ghirbal.data import public_sets
from ghirbal.data.datasets import public

POSTS = "tweet,sarcasm,sentiment\n" + "".join(f"post {row} here,{row % 2 == 0},s{row % 3}\n" for row in range(12))
NAME = "arsarcasm-test"


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    def path_of(name):
        found = public_sets()[name]
        path = tmp_path / "served" / found.repository / found.commit / found.path
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(public.MIRROR, f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
        monkeypatch.chdir(tmp_path)
        yield SimpleNamespace(asked=asked, path_of=path_of)
        server.shutdown()


@pytest.fixture
def served(mirror, monkeypatch):
    small = replace(public_sets()[NAME], sha256=hashlib.sha256(POSTS.encode()).hexdigest())
    monkeypatch.setitem(public_sets(), NAME, small)
    (path := mirror.path_of(NAME)).write_text(POSTS)
    return path


def test_listing_gives_credit_and_downloads_nothing(cli, mirror):
    line = next(line for line in cli("datasets").out.splitlines() if "mpold" in line)
    assert "Chowdhury et al. 2020" in line and "Apache-2.0" in line
    assert not any(row["downloaded"] for row in json.loads(cli("datasets", "--json").out))
    assert mirror.asked == []


def test_a_set_is_fetched_once_from_its_commit(cli, mirror, served, tmp_path):
    first, second = cli("datasets", NAME), cli("datasets", NAME, "--json")
    assert first.out.strip() == json.loads(second.out)["file"] == str(tmp_path / f"cache/datasets/{NAME}.csv")
    assert (tmp_path / first.out.strip()).read_text() == POSTS
    assert "Licence: MIT" in first.err
    assert mirror.asked == ["/iabufarha/ArSarcasm/62a114b6082e8ef652203605078de4bb16630380/dataset/ArSarcasm_test.csv"]


def test_commands_take_the_name(cli, served):
    assert set(ghirbal.read(NAME).labels) == {"True", "False"}
    assert set(ghirbal.read(NAME, label="sentiment").labels) == {"s0", "s1", "s2"}
    assert cli("train", NAME, "-o", "model", "--undefended").code == 0
    assert len(json.loads(cli("predict", "model", NAME, "--json").out)) == 12
    assert json.loads(cli("vectors", "train", NAME, "-o", "vectors", "--dim", 8, "--json").out)["words"] >= 2


def test_a_local_file_wins_over_a_name(mirror, tmp_path):
    (tmp_path / NAME).write_text("text,label\nmy own,x\n")
    assert (ghirbal.read(NAME).texts, mirror.asked) == (["my own"], [])


def test_a_damaged_copy_is_replaced(served):
    public.download(NAME).write_text("damaged")
    assert len(ghirbal.read(NAME)) == 12


@pytest.mark.parametrize(("content", "cause"), [("other", "checksum"), (None, "404")])
def test_a_failed_download_keeps_nothing(cli, served, tmp_path, content, cause):
    served.write_text(content) if content else served.unlink()
    result = cli("datasets", NAME)
    assert (result.code, cause in result.err, list((tmp_path / "cache/datasets").iterdir())) == (2, True, [])


def test_an_unknown_name_lists_the_sets(cli, mirror):
    result = cli("datasets", "../nope")
    assert (result.code, "lhsab, mpold" in result.err, mirror.asked) == (2, True, [])


def test_the_list_agrees_with_its_source(shared):
    with (shared / "data/sources.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [{key: str(getattr(found, key)) for key in rows[0]} for found in public_sets().values()] == rows


@pytest.mark.parametrize(
    ("name", "file", "rows", "classes"),
    [
        ("lhsab", "L-HSAB", 5_846, 3),
        ("mpold", "MPOLD.xlsx", 4_000, 2),
        ("astd", "ASTD-Tweets.txt", 10_006, 4),
        (NAME, "ArSarcasm_test.csv", 2_110, 2),
    ],
)
def test_published_files_pass_their_checksums_and_need_no_options(shared, mirror, name, file, rows, classes):
    shutil.copy(shared / "data/as-published" / file, mirror.path_of(name))
    data = ghirbal.read(name)
    assert (len(data), len(set(data.labels))) == (rows, classes)
