import csv
import io
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pytest

import ghirbal
from ghirbal.models import create

POSTS = ["يا غبي يا تافه", "", "=1+1", "@user صباح الخير,\nيا جماعة", "-5", "'=x"]


@pytest.fixture(scope="module")
def model(defended, tmp_path_factory):
    defended.save(folder := tmp_path_factory.mktemp("predict") / "model")
    return folder


@pytest.fixture
def posts(tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text("".join(json.dumps({"id": -row, "text": text}) + "\n" for row, text in enumerate(POSTS)))
    return path


def test_each_row_gets_the_librarys_answer(cli, model, defended, posts):
    rows = json.loads(cli("predict", model, posts, "--json").out)
    scores = [f"p_{name}" for name in defended.classes_]
    assert list(rows[0]) == ["id", "text", "label", *scores, "decision", "reason"]
    assert [(row["id"], row["text"]) for row in rows] == [(-row, text) for row, text in enumerate(POSTS)]
    assert [row["label"] for row in rows] == defended.predict(POSTS).tolist()
    assert [row["decision"] for row in rows] == defended.decide(POSTS).tolist()
    assert np.allclose([[row[name] for name in scores] for row in rows], defended.predict_proba(POSTS))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "txt", "jsonl", "parquet", "xlsx"])
def test_output_reads_back_as_the_original(cli, model, posts, tmp_path, suffix):
    result = cli("predict", model, posts, "-o", tmp_path / f"out.{suffix}", "--json")
    assert (result.code, json.loads(result.out)["rows"]) == (0, len(POSTS))
    assert ghirbal.read(tmp_path / f"out.{suffix}").texts == list(filter(None, POSTS))


def test_a_workbook_has_numbers_and_no_formulas(cli, model, posts, tmp_path):
    cli("predict", model, posts, "-o", tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[4]
    assert ("".join(cell.data_type for cell in row[:-1]), row[1].value) == ("nssnns", "=1+1")
    # A post with no reason for review gets a blank cell.
    assert row[-1].value == (ghirbal.load(model).classify(["=1+1"]).reasons[0] or None)


def test_input_columns_are_never_overwritten(cli, model, tmp_path):
    (tmp_path / "a.csv").write_text("text,Label,decision\nhello there,mine,also mine\n")
    [row] = csv.DictReader(io.StringIO(cli("predict", model, tmp_path / "a.csv").out))
    assert (row["Label"], row["decision"]) == ("mine", "also mine")
    assert {"predicted_label", "decision_2"} < set(row)


def test_order_is_kept_across_batches(cli, model, tmp_path):
    lines = [f"post {row}, yes" for row in range(9000)]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert [row["text"] for row in csv.DictReader(io.StringIO(cli("predict", model, tmp_path / "a.txt").out))] == lines


def test_no_decision_without_harmful_classes(cli, sample_parts, posts, tmp_path):
    texts = sample_parts[1].texts[:20]
    create("linear", defended=False).fit(texts, ["pos", "neg"] * 10).save(tmp_path / "model")
    assert cli("predict", tmp_path / "model", posts).out.startswith("id,text,label,p_neg,p_pos\n")


def test_restored_text_stands_beside_the_original(cli, model, tmp_path):
    (tmp_path / "a.txt").write_text("انت غ ب ي جدا\n", "utf-8")
    [row] = json.loads(cli("predict", model, tmp_path / "a.txt", "--restored", "--json").out)
    assert (row["text"], row["restored_guess"]) == ("انت غ ب ي جدا", "انت غبي جدا")


def test_the_input_is_never_overwritten(cli, model, posts):
    before = posts.read_bytes()
    result = cli("predict", model, posts, "-o", posts)
    assert (result.code, "is the input" in result.err, posts.read_bytes()) == (2, True, before)


def test_a_late_bad_row_leaves_no_output(cli, model, tmp_path):
    (tmp_path / "a.csv").write_bytes(("id,text\n" + "1,كلام عادي\n" * 30_000).encode() + b"2,\xff\n")
    result = cli("predict", model, tmp_path / "a.csv", "-o", tmp_path / "out.csv")
    assert (result.code, "line 30,002" in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_standard_input_is_scored_without_heavy_imports(model):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from ghirbal.cli.app import main; main()"
    out = subprocess.check_output([sys.executable, "-c", code, "predict", model, "-"], input="مرحبا".encode()).decode()
    assert out.splitlines()[1].startswith("مرحبا,")
    assert not {"pyarrow", "pandas", "sklearn", "torch", "matplotlib"} & set(out.split())
