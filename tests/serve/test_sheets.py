"""Uploads: the rows that a spreadsheet shows, and the cause of each refusal."""

import csv
import gzip
import io
from types import SimpleNamespace

import openpyxl
import pytest

import ghirbal
from ghirbal.serve.limits import Limits, Refusal
from ghirbal.serve.schemas import LabelledPosts
from ghirbal.serve.sheets import as_csv, uploaded

GRID = [[], ["تقرير\nاليوم"], [], ["id", "text"], [1, "سطر\nوسطر\nوثالث"], [], [2, ""], [3, "صباح الخير"]]


def upload(content, name="posts.csv", column=None):
    return uploaded(SimpleNamespace(classes=["clean", "offensive"]), content, name, column, Limits())


def workbook(*sheets):
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def delimited(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("content", [workbook(GRID), delimited(GRID), b"sep=,\r\n" + delimited(GRID)], ids=range(3))
def test_rows_are_numbered_as_a_spreadsheet_numbers_them(content):
    assert [(post["row"], post["cells"]) for post in upload(content, "posts")["posts"]] == [(5, ["1"]), (8, ["3"])]


def test_a_files_own_label_column_is_kept_apart_from_the_moderators(tmp_path):
    post = {"row": 2, "text": "صباح الخير", "label": "clean", "labelled_by": "moderator", "model_label": "offensive"}
    asked = LabelledPosts(posts=[post | {"cells": ["old", "=1+1"]}], columns=["Label", "row"])
    (tmp_path / "saved.csv").write_bytes(content := as_csv(None, asked))
    assert list(ghirbal.read(tmp_path / "saved.csv").labels) == ["clean"]
    assert content.endswith(b",old,'=1+1\n")
    assert upload(content)["columns"] == ["original_Label", "original_row"]


@pytest.mark.parametrize(
    ("content", "name", "column", "code"),
    [
        (b"", "a.csv", None, "empty_file"),
        (b"id,text\n1,one post\n", "a.csv", "body", "text_column"),
        (
            b"a,b\n" + b"".join(b"one two %d,three four %d\n" % (row, row) for row in range(9)),
            "a.csv",
            None,
            "text_column",
        ),
        (workbook(GRID, GRID), "a.xlsx", None, "several_sheets"),
        ("text\nنعم".encode("cp1256"), "a.csv", None, "encoding"),
        (bytes(100), "a.png", None, "not_posts"),
        (workbook(GRID)[:900], "a.xlsx", None, "damaged_file"),
        (gzip.compress(delimited(GRID))[:-12], "a.csv.gz", None, "damaged_file"),
        (b'{"text": "one"}\n{"text": "two"}\n{"text"\n', "a.jsonl", None, "bad_line"),
        (b"text" + b",a" * 3_000 + b"\none post" + b",1" * 3_000, "a.csv", None, "too_much"),
    ],
    ids=range(10),
)
def test_each_cause_of_a_refusal_has_its_code(content, name, column, code):
    with pytest.raises(Refusal) as refused:
        upload(content, name, column)
    assert refused.value.code == code
    assert "--" not in refused.value.message
