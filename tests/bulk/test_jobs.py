"""Long jobs: on threads, stopped midway, and out of room."""

import csv
import gzip
import json
import pickle
import signal
import subprocess
import sys
from itertools import cycle, islice

import numpy as np
import pytest

import ghirbal
from ghirbal import InputError
from ghirbal.bulk.extending import write_extended
from ghirbal.data import open_posts
from ghirbal.models.portable import Portable
from ghirbal.workers import Workers

ROWS = 100
BATCH = 10

KILLED_AT_THE_FOURTH_BLOCK = """
import os, signal
from ghirbal.cli.app import main
from ghirbal.data.formats.layouts import Layout
block, calls = Layout.block, iter(range(1, 100))
Layout.block = lambda *given: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == 4 else block(*given)
main()
"""

SMALL_DISK = """
import resource
from ghirbal.cli.app import main
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
main()
"""


class Stop(Exception):
    pass


class Job:
    """Adds each post in capitals, and notes which it was asked for."""

    def __init__(self, folder):
        self.source, self.asked = folder / "posts.txt", []
        self.write([f"post {row}" for row in range(ROWS)])

    def write(self, texts):
        self.texts = texts
        self.source.write_text("\n".join(texts))

    def __call__(self, target, stop_at=None, change=str.upper, settings="same", threads=1):
        def compute(texts):
            if stop_at in texts:
                raise Stop
            self.asked += texts
            return [list(map(change, texts))]

        self.asked = []
        with open_posts(self.source, batch_rows=BATCH) as posts:
            return write_extended(posts, target, ["label"], compute, workers=Workers(threads), settings=settings)

    def stopped(self, target, threads=1):
        with pytest.raises(Stop):
            self(target, stop_at="post 60", threads=threads)
        assert not target.exists()
        return target.with_name(f"{target.name}.ghirbal-work")

    def check(self, target, change=str.upper):
        data = ghirbal.read(target)
        assert (data.texts, data.labels) == (self.texts, list(map(change, self.texts)))
        assert {path.name for path in target.parent.iterdir()} == {"posts.txt", target.name}


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.fixture(scope="module")
def model(undefended, tmp_path_factory):
    undefended.save(folder := tmp_path_factory.mktemp("bulk") / "model")
    return folder


@pytest.fixture(scope="module")
def texts(sample_parts):
    return [f"{text} {row}" for row, text in enumerate(islice(cycle(sample_parts[1].texts), 26_000))]


@pytest.fixture(scope="module")
def posts(texts, tmp_path_factory):
    with (path := tmp_path_factory.mktemp("bulk") / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return path


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "jsonl", "json", "parquet", "xlsx"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_stopped_job_does_only_what_is_left(job, tmp_path, suffix, threads):
    job.stopped(target := tmp_path / f"out.{suffix}", threads)
    assert job(target, threads=threads) == ROWS
    assert sorted(job.asked) == sorted(job.texts[:BATCH] + job.texts[60:])
    job.check(target)


@pytest.mark.parametrize("file", ["blocks", "ledger"])
@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda content: content[:-5], id="cut"),
        pytest.param(lambda content: content + b"half a row", id="longer"),
        pytest.param(lambda content: content[:-40] + bytes(20) + content[-20:], id="hole"),
        pytest.param(lambda content: b"", id="empty"),
    ],
)
def test_work_that_a_crash_damaged_is_done_again(job, tmp_path, file, damage):
    path = job.stopped(target := tmp_path / "out.csv") / file
    path.write_bytes(damage(path.read_bytes()))
    job(target)
    job.check(target)


@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda texts: [*texts[:35], "edited post", *texts[36:]], id="edited"),
        pytest.param(lambda texts: texts[:30], id="shorter"),
        pytest.param(lambda texts: ["a new post", *texts], id="shifted"),
    ],
)
def test_rows_of_a_changed_input_are_not_reused(job, tmp_path, edit):
    job.stopped(target := tmp_path / "out.csv")
    job.write(edit(job.texts))
    job(target)
    job.check(target)


def test_other_answers_or_settings_start_afresh(job, tmp_path):
    job.stopped(target := tmp_path / "out.csv")
    job(target, change=str.title)
    job.check(target, str.title)
    target.unlink()
    job.stopped(target)
    job(target, settings="other")
    assert job.asked == job.texts


def test_a_second_job_cannot_write_the_same_output(job, tmp_path):
    def change(text):
        if text == "post 50":
            with pytest.raises(InputError, match="Another job is writing"):
                job(tmp_path / "out.csv")
        return text.upper()

    job(tmp_path / "out.csv", change=change)
    job.check(tmp_path / "out.csv")


def test_a_killed_process_resumes_to_the_librarys_answers(cli, model, undefended, posts, texts, tmp_path):
    (target := tmp_path / "out.jsonl.gz").write_text("earlier")
    command = ["predict", model, posts, "-o", target]
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_FOURTH_BLOCK, *command, "--threads", "1"])
    assert (killed.returncode, target.read_text()) == (-signal.SIGKILL, "earlier")
    assert "Resuming: 12,288 rows were done" in cli(*command, "--threads", 3).err
    rows = list(map(json.loads, gzip.decompress(target.read_bytes()).splitlines()))
    assert [(row["id"], row["text"]) for row in rows] == [(str(row), text) for row, text in enumerate(texts)]
    assert [row["label"] for row in rows] == undefended.predict(texts).tolist()
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_full_disk_is_named_and_the_work_is_kept(cli, posts, tmp_path, suffix):
    ghirbal.clean_file(posts, whole := tmp_path / "whole.csv", threads=1)
    code, target = SMALL_DISK.format(size=whole.stat().st_size * 8 // 10), tmp_path / f"out.{suffix}"
    ended = subprocess.run([sys.executable, "-c", code, "clean", posts, "-o", target], capture_output=True, text=True)
    assert (ended.returncode, target.exists()) == (2, False)
    assert f"There is no room for {target}" in ended.stderr and "Traceback" not in ended.stderr
    assert "Resuming" in cli("clean", posts, "-o", target).err
    assert ghirbal.read(target, "text", "cleaned") == ghirbal.read(whole, "text", "cleaned")


def test_a_model_travels_without_its_folder(defended, sample_parts):
    arrived = pickle.loads(pickle.dumps(Portable(defended)))
    texts = sample_parts[1].texts
    np.testing.assert_array_equal(arrived.model.predict_proba(texts), defended.predict_proba(texts))
