import gzip
import json

import pytest

from ghirbal import normalize

LINES = ["أَنْتَ غَبِيٌّ", "", '"کلب, غبی', "نص"]


@pytest.fixture
def lines(tmp_path):
    (tmp_path / "posts.txt.gz").write_bytes(gzip.compress("\n".join(LINES).encode()))
    return tmp_path / "posts.txt.gz"


def test_lines_give_lines(cli, lines, tmp_path):
    out = cli("clean", lines).out
    assert out.splitlines() == normalize(LINES)
    assert out.startswith("انت غبي\n")
    cli("clean", lines, "-o", tmp_path / "out.txt.gz")
    assert gzip.decompress((tmp_path / "out.txt.gz").read_bytes()).decode() == out


def test_profile_none_changes_no_letter(cli, lines):
    assert cli("clean", lines, "--profile", "none").out.splitlines() == LINES


def test_a_table_keeps_its_columns(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id;first;second\n1;كلام آخر;أَنْتَ غَبِيٌّ\n", "utf-8")
    assert "--text" in cli("clean", tmp_path / "a.csv").err
    assert cli("clean", tmp_path / "a.csv", "--text", 3).out == "id,first,second,cleaned\n1,كلام آخر,أَنْتَ غَبِيٌّ,انت غبي\n"


def test_a_text_file_gets_one_line_for_each_row(cli, tmp_path):
    (tmp_path / "a.csv").write_text('text,label\n"one\ntwo",x\nthree,y\n')
    cli("clean", tmp_path / "a.csv", "--profile", "none", "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == "one two\nthree\n"


def test_restored_text_stands_beside_the_original(cli, tmp_path):
    (tmp_path / "a.txt").write_text("انت غ ب ي جدا\n", "utf-8")
    [row] = json.loads(cli("clean", tmp_path / "a.txt", "--restored", "--json").out)
    assert (row["text"], row["restored_guess"]) == ("انت غ ب ي جدا", "انت غبي جدا")


def test_an_unknown_profile_lists_the_valid_ones(cli, lines):
    result = cli("clean", lines, "--profile", "nope")
    assert (result.code, result.out) == (2, "")
    assert "default" in result.err
