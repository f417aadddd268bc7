import csv
import json

import pytest

import ghirbal
from ghirbal.data import sample
from ghirbal.pipeline import job


def write(path, data, *extra_rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(data.texts, data.labels, strict=True), *extra_rows])
    return path


@pytest.fixture
def posts(tmp_path):
    return write(tmp_path / "posts.csv", sample().take(range(0, 600, 6)), ("", "clean"))


def test_the_sample_gives_a_model_and_a_report_that_agree(cli, tmp_path, sample_parts):
    done = cli("run", "--sample", "-o", tmp_path, "--limit", 4, "--rounds", 0, "--fail-under", 0)
    report, test = json.loads((tmp_path / "report.json").read_bytes()), sample_parts[1]
    model = ghirbal.load(tmp_path / "model")
    assert (done.code, model.defended) == (0, True)
    assert report["hardened"]["evaluation"]["accuracy"] == model.score(test.texts, test.labels)
    assert report["data"]["train_rows"] + report["data"]["test_rows"] == len(sample())
    for name in ("undefended", "hardened"):
        worst = report[name]["audit"]["worst_case"]
        assert (worst["evasion"]["posts"], worst["false_accusation"]["posts"]) == (2, 2)
    assert report["undefended"]["audit"]["settings"]["model"] != report["hardened"]["audit"]["settings"]["model"]
    for shown in (done.out, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert report["verdict"]["headline"] in shown
        assert "no benchmark" in shown
    assert len(done.out.splitlines()) <= 20 and done.out.endswith("report.html\n")


def test_a_test_file_is_checked_for_repeats_and_a_rerun_replaces_the_run(cli, posts, tmp_path):
    test = write(tmp_path / "test.csv", sample().take([0, 6, 1, 301, 601]), ("صباح الخير يا جماعة", " OFFENSIVE"))
    command = ("run", posts, "-o", tmp_path / "out", "--test", test, "--limit", 6, "--rounds", 0, "--json")
    first, second = cli(*command), cli(*command, "--fail-under", 1)
    assert (first.code, second.code) == (0, 1)
    report = json.loads(first.out)
    assert report == json.loads(second.out)
    facts = report["data"]
    assert [facts[name] for name in ("train_rows", "test_rows", "test_repeats_of_training")] == [100, 6, 2]
    assert (facts["flaws"]["without_text"], facts["is_sample"]) == (1, False)
    assert any("2 of the 6 test posts repeat" in sentence for sentence in report["verdict"]["sentences"])


def test_a_task_without_harmful_classes_has_no_fairness_check(tmp_path):
    data = sample().take(range(0, 600, 6))
    result = ghirbal.run(ghirbal.Dataset(data.texts, data.column("dialect")), tmp_path, limit=6)
    assert (result.hardened.fairness, result.hardened.evaluation.detection) == (None, None)
    assert result.settings["rounds"] >= 1
    assert "Fairness" not in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(job, "train", lambda *_, **__: pytest.fail("training began"))


@pytest.mark.parametrize("name", ["report.html", "report.json", "model/notes.txt", "ghirbal.json"])
def test_the_users_files_are_found_before_training(cli, posts, tmp_path, no_training, name):
    mine = tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert cli("run", posts, "-o", tmp_path / "out").code == 2
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sample"], "not both"),
        (["--prevalence", 5], "between 0 and 1"),
        (["--harmful", "rude"], "the classes are"),
        (["--model", "forest"], "linear"),
        (["--set", "output=elsewhere"], "no setting"),
        (["--set", "defended=false"], "cannot be set"),
        (["-o", "posts.csv/out"], "is a file"),
        (["--test", "other.csv"], "the training posts lack: spam"),
    ],
)
def test_bad_options_are_refused_before_training(cli, posts, tmp_path, monkeypatch, no_training, arguments, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "other.csv", sample().take([0, 1]), ("اشترك الآن واربح جائزة", "spam"))
    done = cli("run", posts, "-o", "out", *arguments)
    assert (done.code, message in done.err) == (2, True), done.err
    assert not (tmp_path / "out").exists()
