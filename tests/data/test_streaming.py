import csv
import datetime
import gzip
import io
import json
import subprocess
import sys
import tracemalloc

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.data import open_posts, stream_texts, write_table
from ghirbal.errors import InputError

SUFFIXES = [".csv", ".tsv", ".csv.gz", ".jsonl.zst", ".jsonl", ".json", ".parquet", ".xlsx"]
AWKWARD = [
    *["=1+1", "+966", "-5", "@user hi", "\tx", "\rx", " =2", "'=1", "''@a", "'plain", "'", "007", "1e5", ""],
    *['"', 'a,"b";c', "a\nb\r\nc", "a,x\nb", "a\tx\nb", "<r>x</r>", "_x000D_", "{=A1}", "http://a.b", " غبي ", "a\0b"],
]


def texts_of(path, text=None):
    return [text for batch in stream_texts(path, text) for text in batch]


@pytest.mark.parametrize("name", ["posts.txt", "posts.txt.gz", "posts"])
@pytest.mark.parametrize(
    "lines",
    [
        ["مرحبا"],
        ["نص", "تعليق", "", "آخر سطر"],
        ["hello, world"],
        ["nice post, great comment", "yes, it is", "no, it is not"],
        ["a,b", "c,d", "e,f"],
        ['"quoted, post"', '"open', 'close"', "'=kept", "one\ttab"],
        ["{not json", "[1]", "a\u2028b\x0bc"],
    ],
)
def test_plain_files_are_read_as_lines(tmp_path, name, lines):
    content = "\n".join(lines).encode() + b"\n"
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert texts_of(tmp_path / name) == lines


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\n"a, b"\n\nc, d\n""\n\n', ["a, b", "", "c, d", ""]),
        ("text\nyes, it is\nno, not\nwell, maybe\n", ["yes, it is", "no, not", "well, maybe"]),
        ("غبي\nكلام آخر هنا\n", ["غبي", "كلام آخر هنا"]),
        ("أنت غبي جدا\nتعليق\nكلام آخر هنا\n", ["أنت غبي جدا", "تعليق", "كلام آخر هنا"]),
        ("March export\n\ntext\none two\n", ["one two"]),
        ("id,text\n1,one\n2,\n3,three\n", ["one", "", "three"]),
        ("1,one two\n2,three four\n", ["one two", "three four"]),
        ("id,text\n", []),
        ("March export\n\n1,one two\n2,three four\n", ["one two", "three four"]),
        ("غبي\nذكي\nتافه\n" * 5, ["غبي", "ذكي", "تافه"] * 5),
    ],
)
def test_tables_without_labels_keep_every_row(tmp_path, content, texts):
    (tmp_path / "posts.csv").write_text(content, "utf-8")
    assert texts_of(tmp_path / "posts.csv") == texts


@pytest.mark.parametrize("encoding", ["cp1256", "iso8859-6", "cp720", "utf-16"])
@pytest.mark.parametrize("post", ["يا شمس", "رجاء إذا", "@user يا", "غبي"])
def test_a_very_short_file_gives_its_arabic_or_asks(tmp_path, post, encoding):
    (tmp_path / "post.txt").write_bytes(post.encode(encoding))
    try:
        assert texts_of(tmp_path / "post.txt") == [post]
    except InputError as error:
        assert "--encoding" in str(error)


@pytest.mark.parametrize("name", ["posts.csv", "posts.txt"])
def test_real_posts_under_a_header_stay_one_a_line(tmp_path, shared, name):
    posts = texts_of(shared / "data/tasks/osact4/train.csv")
    (tmp_path / name).write_text("\n".join(["text", *posts]), "utf-8")
    assert texts_of(tmp_path / name) == posts


def test_lines_that_may_be_one_post_or_several_are_named(tmp_path):
    lines = ["one", '"two', "three", 'four"']
    for name in ("posts.csv", "posts.txt"):
        (tmp_path / name).write_text("\n".join(["text", *lines]))
    assert texts_of(tmp_path / "posts.txt") == lines
    with pytest.raises(InputError, match=r"opens line 3 .* closes at line 5"):
        texts_of(tmp_path / "posts.csv")


def test_a_stray_separator_stays_in_its_post(tmp_path, caplog):
    (tmp_path / "posts.csv").write_text("id,text,day\n1,one,a\n2,two,three,b\n3,four,c\n")
    with open_posts(tmp_path / "posts.csv") as posts:
        assert [row for batch in posts.batches for row in batch.rows][1:] == [
            ["2", "two,three", "b"],
            ["3", "four", "c"],
        ]
    assert "line 3" in caplog.text


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_awkward_posts_read_back_exactly(tmp_path, suffix):
    path = tmp_path / f"out [1]*{suffix}"
    write_table(path, ["text", "=n"], ([text, -row] for row, text in enumerate(AWKWARD)), ["text"])
    assert texts_of(path) == AWKWARD
    assert texts_of(path, "=n") == [str(-row) for row in range(len(AWKWARD))]


@given(st.lists(st.text("'\"=+-@\t\r\n ,;xب1"), min_size=1), st.sampled_from([".csv", ".tsv"]), st.booleans())
def test_any_post_reads_back_and_is_no_formula(tmp_path_factory, texts, suffix, alone):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    width = 1 if alone else 2
    write_table(path, ["text", "label"][:width], ([text, "x"][:width] for text in texts), ["text"])
    assert texts_of(path) == texts
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter="," if suffix == ".csv" else "\t"))
    assert len(rows) == len(texts) + 1
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row)


def test_numbers_stay_numbers_and_posts_stay_text(tmp_path):
    names, row = list("tabcde"), ["-5", "-1.5", "=A1", "007", "1234567890123456789", 0.25]
    write_table(tmp_path / "a.csv", names, [row], ["t"])
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split()[1] == "'-5,-1.5,'=A1,007,1234567890123456789,0.25"
    write_table(tmp_path / "a.xlsx", names, [row], ["t"])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells] == ["-5", -1.5, *row[2:]]
    assert "".join(cell.data_type for cell in cells) == "snsssn"


def test_parquet_keeps_types(tmp_path):
    rows = [["a", 2**62, 0.5, True, datetime.date(2024, 3, 4), None], ["", None, 1, False, None, "x"]]
    write_table(tmp_path / "a.parquet", ["text", 'a"b', "c.d", "select", "day", "late"], rows)
    assert [list(row.values()) for row in pq.read_table(tmp_path / "a.parquet").to_pylist()] == rows
    with open_posts(tmp_path / "a.parquet") as posts:
        assert (posts.names[1:3], next(posts.batches).rows) == (['a"b', "c.d"], rows)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_earlier_file(tmp_path, suffix):
    def rows():
        yield ["one"]
        raise InputError("midway")

    (path := tmp_path / f"out{suffix}").write_text("earlier")
    with pytest.raises(InputError, match="midway"):
        write_table(path, ["text"], rows())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_what_a_format_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="at most 32,767"):
        write_table(tmp_path / "a.xlsx", ["text"], [["a" * 40_000]])
    with pytest.raises(InputError, match="Cannot tell a format"):
        write_table(tmp_path / "a.pdf", ["text"], [])


def test_a_terminal_gets_no_control_characters(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO())
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    write_table(None, ["text"], [["\x1b[2Jhi"]])
    assert terminal.buffer.getvalue() == b'"text"\n\\u001b[2Jhi\n'


def test_json_is_always_valid(capsys):
    write_table(None, ["text", "n"], [["\ud83d", float("nan")]], as_json=True)
    assert json.loads(capsys.readouterr().out) == [{"text": "\ud83d", "n": None}]


def test_memory_does_not_grow_with_the_file(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n" + ("1," + "word " * 400 + "\n") * 20_000)
    tracemalloc.start()
    rows = sum(map(len, stream_texts(tmp_path / "a.csv")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 20_000
    assert peak < 20_000_000


def test_reading_text_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\na b,c\n")
    code = "import sys, ghirbal; ghirbal.read(sys.argv[1]); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.csv"], text=True).split()
    assert not {"pyarrow", "charset_normalizer", "pandas", "sklearn", "python_calamine", "pooch"} & set(imported)
