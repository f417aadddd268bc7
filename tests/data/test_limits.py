"""Input past a stated limit is refused by a process that has little memory and little time."""

import gzip
import os
import subprocess
import sys
import zipfile

import duckdb
import openpyxl
import pytest

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (600_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from ghirbal.cli.app import main
main()
"""


def long_post(path):
    path.write_bytes(b"text,label\n" + b"a" * 1_100_000 + b",x\n")


def endless_row(path):
    with path.open("wb") as file:
        file.write(b"text,label\n" + "ب".encode() * 500_000)
        file.truncate(2_000_000_000)


def unclosed_quote(path):
    path.write_bytes(b"text,label\n" + b"a b,x\n" * 6_000 + b'"c,y\n' + b"many words in a row,x\n" * 500_000)


def many_columns(path):
    path.write_text("text,label" + ",c" * 500_000 + "\na b,x" + ",1" * 500_000)


def many_classes(path):
    path.write_text("text,label\n" + "".join(f"post number {row},class{row // 3}\n" for row in range(60_000)))


def gzip_of_20_gigabytes(path):
    path.write_bytes(gzip.compress(b"a b,c\n" * 1_700_000) * 2_000)


def inflating_workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 60_000_000)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "far"
    book.save(path)


def inflating_parquet(path):
    rows = duckdb.sql("SELECT range || repeat('a', 100000) AS text, 'x' AS label FROM range(600)")
    rows.write_parquet(str(path), compression="zstd")


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (long_post, "1,100,000 characters; the limit is 1,000,000"),
        (endless_row, "over the limit of 8,000,000 bytes"),
        (unclosed_quote, "over the limit of 8,000,000 bytes"),
        (many_columns, "500,002 columns; the limit is 2,000"),
        (many_classes, "20,000 classes"),
        (gzip_of_20_gigabytes, "decompresses to over 200 times"),
        (inflating_workbook, "decompresses to over 200 times"),
        (far_cell, "spans 16,384,000,000 cells"),
        (inflating_parquet, "decompresses to over 200 times"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_input_past_a_limit_is_refused(tmp_path, write, cause):
    write(posts := tmp_path / "posts")
    command = [sys.executable, "-c", CAPPED, "train", posts, "-o", tmp_path / "model"]
    # Each idle BLAS thread reserves memory, so the cap would otherwise depend on the machine.
    ended = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    posts.unlink()
    assert (ended.returncode, list(tmp_path.iterdir())) == (2, []), ended.stderr
    assert cause in ended.stderr
