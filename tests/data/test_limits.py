"""Input past a stated limit is refused by a process that has little memory and little time."""

import gzip
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

CAPPED = """
import atexit, resource
atexit.register(lambda: print(open("/proc/self/status").read()))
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
    rows = pa.table({"text": [f"{row}{'a' * 100_000}" for row in range(600)], "label": ["x"] * 600})
    pq.write_table(rows, path, compression="zstd")


def long_json_array(path):
    with path.open("wb") as file:
        file.write(b'[{"text": "a b", "label": "x"},')
        file.truncate(1_100_000_000)


def long_workbook(path):
    with path.open("wb") as file:
        file.write(b"PK\x03\x04")
        file.truncate(1_100_000_000)


def many_dimensions(path):
    path.write_bytes(b"1 20001\na" + b" 1" * 20_001)


def vectors_of_20_gigabytes(path):
    path.write_bytes(gzip.compress(b"a 1 2\n" * 1_700_000) * 2_000)


def pickle_with_a_far_index(path):
    path.write_bytes(b"\x80\x04Nr" + (25_000_000).to_bytes(4, "little") + b".")


def pickle_with_a_false_length(path):
    path.write_bytes(b"\x80\x05\x96" + (400_000_000).to_bytes(8, "little") + b".")


def refusal(command, write, folder):
    """The message, and the most memory that the process held, in MB."""
    write(file := folder / "input")
    line = [sys.executable, "-c", CAPPED, *command.split(), file, "-o", folder / "output"]
    # Each idle BLAS thread reserves memory, so the cap would otherwise depend on the machine.
    ended = subprocess.run(line, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    file.unlink()
    assert (ended.returncode, list(folder.iterdir())) == (2, []), ended.stderr
    return ended.stderr, int(re.search(r"VmHWM:\s*(\d+)", ended.stdout)[1]) / 1024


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
        (long_json_array, "1,100,000,000 bytes; the limit for its format"),
        (long_workbook, "1,100,000,000 bytes; the limit for its format"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_input_past_a_limit_is_refused(tmp_path, write, cause):
    assert cause in refusal("train", write, tmp_path)[0]


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (many_dimensions, "up to 20,000 dimensions"),
        (vectors_of_20_gigabytes, "decompresses to over 200 times"),
        (pickle_with_a_far_index, "not a whole gensim"),
        (pickle_with_a_false_length, "not a whole gensim"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_small_file_of_vectors_cannot_take_much_memory(tmp_path, write, cause):
    message, megabytes = refusal("vectors import", write, tmp_path)
    assert cause in message
    assert megabytes < 300
