"""A folder's files as parts. Threads stand in for a cluster here; tests/workers has a real one."""

import gzip
from dataclasses import replace

import pytest

from ghirbal.bulk.extending import write_extended
from ghirbal.bulk.parts import Part
from ghirbal.data import open_posts
from ghirbal.workers import Workers


class Cluster(Workers):
    def running(self, work):
        return Workers(1).running(work)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "0-no-rows.csv").write_text("id,text,more\n")
    for file in range(1, 7):
        (folder / f"{file}.csv").write_text("id,text\n" + "".join(f"{row},post {file}.{row}\n" for row in range(20)))
    return folder


def job(folder, target, change=str.upper, ray="cluster"):
    """The number of rows written, and the files whose posts were worked on after the first batch."""
    batches = []

    def compute(texts):
        batches.append(texts)
        return [list(map(change, texts))]

    with open_posts(folder, batch_rows=10) as posts:
        rows = write_extended(posts, target, ["changed"], compute, workers=Cluster(ray=ray), settings="same")
    return rows, "".join(texts[0][5] for texts in batches[1:])


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.jsonl.gz"])
@pytest.mark.parametrize("shared_disk", [True, False])
def test_parts_make_the_usual_output(folder, tmp_path, monkeypatch, name, shared_disk):
    if not shared_disk:
        monkeypatch.setattr(Part, "is_within_reach", lambda part: False)
    job(folder, usual := tmp_path / f"usual-{name}", ray=None)
    assert job(folder, tmp_path / name) == (120, "123456")
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    assert unpack((tmp_path / name).read_bytes()) == unpack(usual.read_bytes())
    assert not list(tmp_path.glob("*.ghirbal-work"))


def stop(folder, target):
    with pytest.raises(ZeroDivisionError):
        job(folder, target, lambda text: 1 / 0 if text == "post 5.3" else text.upper())
    assert not target.exists()


def test_a_stopped_job_does_only_the_files_that_are_left_or_changed(folder, tmp_path):
    stop(folder, target := tmp_path / "out.csv")
    (folder / "3.csv").write_text("id,text\n1,post 3 anew\n")
    assert job(folder, target) == (101, "356")
    job(folder, tmp_path / "usual.csv", ray=None)
    assert target.read_bytes() == (tmp_path / "usual.csv").read_bytes()


def test_other_answers_start_afresh(folder, tmp_path):
    stop(folder, target := tmp_path / "out.csv")
    assert job(folder, target, str.title) == (120, "123456")


def test_a_witness_that_a_worker_cannot_see_means_another_disk(folder, tmp_path):
    with open_posts(folder) as posts:
        file, witness = posts.folder.files[0], tmp_path / "witness"
        one = replace(posts.folder, files=[file])
    part = Part(one, True, (file.stat().st_size, file.stat().st_mtime_ns), tmp_path / "part", witness)
    assert not part.is_within_reach()
    witness.touch()
    assert part.is_within_reach()
    file.write_text("another file under the same name")
    assert not part.is_within_reach()
