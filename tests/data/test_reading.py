import csv
import gzip
import io
import json
import os
import sys
import threading
from compression import zstd

import openpyxl
import pandas as pd
import pytest

from ghirbal.data import Dataset, Flaws, read, sample
from ghirbal.errors import InputError

ROWS = [
    ("يا غبي، ما هذا الكلام", "OFF"),
    ("صباح الخير, يا جماعة", "NOT"),
    ('قال "مرحبا" ثم مشى', "NOT"),
    ("#وسم في أول السطر; وبعده كلام", "OFF"),
    ("'كلام يبدأ بعلامة اقتباس", "NOT"),
    ("سطر أول\nوسطر ثان'", "OFF"),
    ("الجو جميل اليوم في المدينة", "NOT"),
]
CLEAN = Dataset([text for text, _ in ROWS], [label for _, label in ROWS])
HEADER = ("text", "label")


def table(rows, **options):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **options}).writerows(rows)
    return buffer.getvalue()


def save(tmp_path, content, name="posts.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


LAYOUTS = {
    "plain": [HEADER, *ROWS],
    "no header": ROWS,
    "capitals": [(" TEXT ", "Label "), *ROWS],
    "arabic names": [("نص التغريدة", "التصنيف"), *ROWS],
    "unusual names": [("كلام الناس", "verdict"), *ROWS],
    "frame numbers": [("0", "1"), *ROWS],
    "title": [("Posts, March",), (), HEADER, *ROWS],
    "title named like a column": [("التعليقات", ""), HEADER, *ROWS],
    "title over unusual names": [("Export of March", ""), ("stuff", "verdict"), *ROWS],
    "title and no header": [("Export of March",), (), *ROWS],
    "details": [("Source", "site"), ("Exported", "2024-01-01"), (), HEADER, *ROWS],
    "empty rows": [(), HEADER, *ROWS[:3], (), ("", ""), ("  ",), *ROWS[3:], (), ("", "")],
    "label first": [row[::-1] for row in [HEADER, *ROWS]],
    "label first, no header": [row[::-1] for row in ROWS],
    "trailing separator": [(*row, "") for row in [HEADER, *ROWS]],
    "joined files": [HEADER, *ROWS[:3], HEADER, *ROWS[3:]],
    "label spellings": [HEADER, (ROWS[0][0], " off\u200f "), *ROWS[1:]],
}


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("name", ["posts.csv", "posts"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_clean_result(tmp_path, layout, name, delimiter):
    assert read(save(tmp_path, table(LAYOUTS[layout], delimiter=delimiter), name)) == CLEAN


@pytest.mark.parametrize("layout", LAYOUTS)
def test_workbook_layouts_give_the_clean_result(tmp_path, layout):
    assert read(workbook(tmp_path / "posts.xlsx", posts=LAYOUTS[layout])) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1256", "iso8859-6"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
@pytest.mark.parametrize("copies", [1, 1500])
def test_encodings(tmp_path, encoding, line_end, pack, copies):
    content = table([HEADER, *ROWS * copies], lineterminator=line_end).encode(encoding)
    assert read(save(tmp_path, pack(content))).texts == CLEAN.texts * copies


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_that_spans_two_blocks(tmp_path, encoding, shift):
    texts = ["a" * shift + "😂" * 70_000, "غبي"]
    content = "\ufeff" + table([HEADER, *zip(texts, "ab", strict=True)])
    assert read(save(tmp_path, content.encode(encoding))).texts == texts


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_its_mark_is_refused(tmp_path, encoding):
    with pytest.raises(InputError, match="UTF-16 with no byte-order mark"):
        read(save(tmp_path, table(ROWS).encode(encoding)))


@pytest.mark.parametrize("encoding", ["cp1256", "iso8859-6", "cp720", "mac-arabic"])
@pytest.mark.parametrize("rows", [2, 20, 600])
def test_a_legacy_file_gives_its_text_or_asks_for_the_encoding(tmp_path, encoding, rows):
    texts = [text.encode(encoding, "ignore").decode(encoding) for text in sample().texts[:rows]]
    path = save(tmp_path, b"text\tlabel\n" + b"".join(text.encode(encoding) + b"\tx\n" for text in texts))
    try:
        assert read(path).texts == texts
    except InputError as error:
        assert "--encoding" in str(error)
        assert rows == 2 or encoding == "mac-arabic"


def test_windows_1252_is_not_taken_for_arabic(tmp_path):
    texts = ["Größe über alles, señor", "It’s a “great” café in São Paulo", "nothing special in this one"]
    assert read(save(tmp_path, table([HEADER, *zip(texts, "aba", strict=True)]).encode("cp1252"))).texts == texts


def test_arabic_that_starts_late_in_a_legacy_encoding(tmp_path):
    content = table([HEADER, *[("plain words here", "NOT")] * 20_000, *ROWS]).encode("cp1256")
    assert read(save(tmp_path, content)).texts[20_000:] == CLEAN.texts


def test_one_bad_byte_is_named_and_does_not_garble_the_file(tmp_path):
    with pytest.raises(InputError, match="mostly UTF-8, but line 3 is not"):
        read(save(tmp_path, table([HEADER, *ROWS]).encode().replace("صباح".encode(), b"\xd8 ")))


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("plain_rows", [0, 6000])
def test_stray_quotes_join_no_rows(tmp_path, delimiter, plain_rows):
    texts = ["plain words"] * plain_rows + ["a b", '"opens here', "in between", '"half" quoted', '"never closed', "z y"]
    path = save(tmp_path, "".join(f"{text}{delimiter}{'xy'[row % 2]}\n" for row, text in enumerate(texts)))
    assert read(path).texts == texts


def test_balanced_stray_quotes_join_no_tab_separated_rows(tmp_path):
    assert read(save(tmp_path, '"one two\tx\nthree four\ty\nfive six"\tx\nseven\ty\n')).labels == list("xyxy")


def test_quoting_that_starts_late(tmp_path):
    assert read(save(tmp_path, table([*[("a b", "NOT")] * 6000, *ROWS]))).texts[6000:] == CLEAN.texts


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "layout", ["{text}{delimiter}{label}", "{label}{delimiter}{text}", "{row}{delimiter}{text}{delimiter}{label}"]
)
def test_quotes_that_swallow_rows_are_named_and_join_none(tmp_path, delimiter, layout, caplog):
    texts = ["first post", '"one two', "three four", 'five six"', "last post"]
    rows = [{"row": "id", "text": "text", "label": "label"}]
    rows += [{"row": row, "text": text, "label": "xy"[row % 2]} for row, text in enumerate(texts)]
    assert (
        read(save(tmp_path, "".join(layout.format(**row, delimiter=delimiter) + "\n" for row in rows))).texts == texts
    )
    assert "quotes at line 3" in caplog.text


@pytest.mark.parametrize("post", ["hello,world\nand more", "hello,x\nand more"])
def test_a_quoted_post_of_several_lines_stays_one(tmp_path, post):
    rows = [*ROWS, (post, "x")]
    assert read(save(tmp_path, table([HEADER, *rows]))).texts == [text for text, _ in rows]


def test_a_row_with_too_many_cells_is_set_aside_by_line(tmp_path, caplog):
    data = read(save(tmp_path, table([HEADER, *ROWS, ("three", "four", "OFF"), ("", "OFF")])))
    assert (data, data.flaws) == (CLEAN, Flaws(without_text=1, overfull=1))
    assert "no text: 1 (line 11)" in caplog.text
    assert "columns: 1 (line 10)" in caplog.text
    assert list(data.lines) == [2, 3, 4, 5, 6, 7, 9]


def test_many_rows_with_too_many_cells_stop_the_reading(tmp_path):
    with pytest.raises(InputError, match=r"2 cells: lines 3, 4\. Put quotes"):
        read(save(tmp_path, "text,label\none two,x\nthree,four,y\nfive,six,y\n"))


@pytest.mark.parametrize("layout", ["__label__{label} {text}", "__label__{label}\t{text}", "{text} __label__{label}"])
def test_fasttext(tmp_path, layout):
    rows = [row for row in ROWS if "\n" not in row[0]]
    content = "".join(layout.format(text=text, label=label) + "\n" for text, label in rows)
    assert read(save(tmp_path, content, "train.txt")) == read(rows)


@pytest.mark.parametrize("encoding", ["cp1256", "iso8859-6", "mac-arabic", "utf-16-le", "utf8"])
def test_a_named_encoding(tmp_path, encoding):
    assert read(save(tmp_path, table([HEADER, *ROWS]).encode(encoding)), encoding=encoding) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "cause"), [("latin-99", "no encoding"), ("hex", "no encoding"), ("utf-8", "line 2")]
)
def test_a_wrong_encoding(tmp_path, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(save(tmp_path, table([HEADER, *ROWS]).encode("cp1256")), encoding=encoding)


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("index", [range(7, 0, -1), list("gfedcba")])
def test_every_json_layout_of_pandas(tmp_path, orient, index):
    data = read(save(tmp_path, pd.DataFrame(ROWS, index, HEADER).to_json(orient=orient), "posts.json"))
    assert (data.texts, data.labels) == (CLEAN.texts, CLEAN.labels)


def test_json_columns_are_joined_by_key(tmp_path):
    columns = {"text": {"0": "a b", "1": "c d", "2": "e f"}, "label": {"1": "y", "0": "x"}}
    assert read(save(tmp_path, json.dumps(columns), "a.json")) == Dataset(["a b", "c d"], ["x", "y"])


@pytest.mark.parametrize("name", ["posts.json", "posts"])
@pytest.mark.parametrize(
    "document",
    [
        lambda rows: json.dumps({"data": rows, "includes": {"users": [{"name": "a"}]}, "meta": {"count": 7}}),
        lambda rows: json.dumps({"kind": "list", "items": rows}, indent=2),
        lambda rows: json.dumps({"response": {"comments": rows}}),
        lambda rows: json.dumps([{"data": rows[:3]}, {"data": rows[3:]}]),
        lambda rows: "\n".join(json.dumps({"data": page}) for page in (rows[:3], [], rows[3:])),
    ],
)
def test_pages_of_nested_json(tmp_path, name, document):
    rows = [{"snippet": {"textOriginal": text, "author": "ابن الكلب"}, "label": label} for text, label in ROWS]
    data = read(save(tmp_path, document(rows), name), text="snippet.textOriginal")
    assert (data.texts, data.labels) == (CLEAN.texts, CLEAN.labels)


def test_an_author_is_never_taken_for_the_post():
    snippet = {"textOriginal": "مرحبا", "authorDisplayName": "ابن الكلب الكبير جدا"}
    assert read([{"snippet": snippet, "label": "x"}]).texts == ["مرحبا"]
    assert read([{"said": "مرحبا", "author_name": "ابن الكلب الكبير جدا", "label": "x"}]).texts == ["مرحبا"]
    with pytest.raises(InputError, match="--text"):
        read([{"said": "مرحبا", "user": {"bio": "ابن الكلب الكبير جدا"}, "label": "x"}])


def test_two_columns_that_could_hold_the_labels_are_ambiguous(caplog):
    columns = {"text": CLEAN.texts, "sentiment": CLEAN.labels}
    with pytest.raises(InputError, match="--label"):
        read(columns | {"target": CLEAN.labels[::-1]})
    with caplog.at_level("INFO", "ghirbal"):
        assert read(columns | {"label": CLEAN.labels[::-1]}).labels == CLEAN.labels[::-1]
    assert "from column 'text', and the labels from 'label'" in caplog.text


def test_missing_labels_and_arabic_spellings():
    labels = ["مسيء", "مسيء", "مسئ", "مسيئ", "NA", "NULL", "N/A"]
    assert read(zip(CLEAN.texts, labels, strict=True)).labels == ["مسيء"] * 4


@pytest.mark.parametrize("post", ["نص", "text", "تعليق", "nice post", "غبي"])
@pytest.mark.parametrize("position", [0, 3])
def test_a_post_that_looks_like_a_name_is_no_header(tmp_path, post, position):
    rows = [*ROWS[:position], (post, "OFF"), *ROWS[position:]]
    assert read(save(tmp_path, table(rows))).texts == [text for text, _ in rows]


def test_a_usual_name_inside_a_post_does_not_choose_the_separator(tmp_path):
    texts = ["Labels, " + "and many more words " * 5, "one two, three", "four five"]
    assert read(save(tmp_path, table(zip(texts, "aba", strict=True), delimiter=";"))).texts == texts


def test_json_formats(tmp_path):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    lines = "\n\n".join(map(json.dumps, records))
    assert read(save(tmp_path, lines, "posts.jsonl")) == read(save(tmp_path, lines, "posts")) == CLEAN
    assert read(save(tmp_path, json.dumps(records, indent=1), "posts.json")) == CLEAN
    late = read(save(tmp_path, lines + '\n{"text": "x", "label": 1.0, "new": 5}', "late.jsonl"))
    assert (late.labels[-1], late.column("new")) == ("1", [""] * len(ROWS) + ["5"])


@pytest.mark.parametrize("name", ["a*.parquet", "a[b].parquet", "it's; --.parquet", "label=x/a?.parquet"])
def test_file_names_are_not_patterns_or_sql(tmp_path, name):
    frame = pd.DataFrame(ROWS, columns=HEADER)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    frame.to_parquet(tmp_path / name)
    frame.to_parquet((tmp_path / name).with_name("ab.parquet"))
    frame[:1].to_parquet(tmp_path / "ab.parquet")
    assert read(tmp_path / name) == CLEAN


def test_standard_input_and_pipes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table(ROWS).encode("utf-16"))))
    assert read("-") == CLEAN
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[table(ROWS).encode()]).start()
    assert read(pipe) == CLEAN


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        CLEAN,
        [{"Tweet": text, "Class": label} for text, label in ROWS],
        {"text": CLEAN.texts, "label": CLEAN.labels},
        pd.DataFrame([*ROWS, (None, "OFF"), ("x", pd.NA), ("y", float("nan"))]),
    ],
)
def test_python_objects(source):
    assert read(source) == CLEAN


def test_flaws_are_counted_and_logged(caplog):
    data = read([("a", "x"), ("a ", "y"), (" ", "x"), ("b", ""), ("c", "NaN"), ("d", "None")])
    assert (data.labels, data.flaws) == (["x", "y", "None"], Flaws(1, 2, 1))
    assert "no label: 2" in caplog.text


def test_label_spelling_does_not_depend_on_row_order():
    rows = [("a", "Off"), ("b", "off"), ("c", "NOT  off"), ("d", "not off"), ("e", "not off")]
    assert read(rows).labels == read(rows[::-1]).labels[::-1] == ["Off", "Off", "not off", "not off", "not off"]


def test_columns_by_name_and_number(tmp_path):
    rows = [("id", "tweet", "rude", "dialect"), *[(n, *row, "ab"[n % 2]) for n, row in enumerate(ROWS)]]
    path = save(tmp_path, table(rows))
    with pytest.raises(InputError, match=r"(?s)--label.*3  'rude', such as 'OFF'.*4  'dialect', such as 'a'"):
        read(path)
    data = read(path, label="RUDE")
    assert data == read(path, text=2, label="3")
    assert data.take([1, 0]).column(4) == data.take([1, 0]).column("Dialect") == ["b", "a"]
    assert data.column("rude") == CLEAN.labels
    for wrong in (0, 5, "missing"):
        with pytest.raises(InputError, match="There is no column"):
            read(path, label=wrong)


def test_two_columns_of_posts_are_ambiguous():
    with pytest.raises(InputError, match="--text"):
        read({"question": CLEAN.texts, "answer": CLEAN.texts[::-1], "label": CLEAN.labels})


def test_sheets(tmp_path):
    posts = [HEADER, *ROWS]
    assert read(workbook(tmp_path / "a.xlsx", empty=[], notes=[["Read me first"]], posts=posts)) == CLEAN
    with pytest.raises(InputError, match=r"which sheet.*'train', 'test'"):
        read(workbook(tmp_path / "b.xlsx", train=posts, test=posts))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"text,label\n", "empty"),
        ("a.csv", b"text\none two\n", "no label column"),
        ("a.csv", b"text,label\none two,\n", "no row with both"),
        ("a.csv", bytes(range(256)) * 40, "not text"),
        ("a.gz", gzip.compress(table(ROWS).encode())[:-12], "cut-off gzip"),
        ("a.zst", zstd.compress(table(ROWS).encode())[:-12], "Zstandard"),
        ("a.xlsx", b"PK\x03\x04broken", "cannot be read as a workbook"),
        ("a.xlsx", b"<html>Sign in</html>", "not the .xlsx file"),
        ("a.parquet", b"PAR1\x15broken", "cannot be read as Parquet"),
        ("a.jsonl", b'{"text": "a", "label": "b"}\n{"text": ', "Line 2 .* not valid JSON"),
        ("a.csv", b"% notes\n@RELATION posts\n\n@attribute text string\n@data\n'a b',x\n", "ARFF"),
        ("a.jsonl", b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(save(tmp_path, content, name))


@pytest.mark.parametrize("source", ["no such file.csv", ".", 5, [("a", "b", "c")], {"text": ["a"], "label": []}, []])
def test_bad_sources(source):
    with pytest.raises(InputError):
        read(source)


def test_sample():
    assert len(sample()) == len(sample().column("dialect")) >= 600


@pytest.mark.parametrize(
    ("name", "label", "rows", "classes"),
    [
        ("ASTD-Tweets.txt", None, 10_006, 4),
        ("OSACT2020-sharedTask-train.txt", 2, 7_000, 2),
        ("L-HSAB", None, 5_846, 3),
        ("ArSarcasm_test.csv", "sarcasm", 2_110, 2),
        ("MPOLD.xlsx", None, 4_000, 2),
    ],
)
def test_published_files(shared, name, label, rows, classes):
    path = shared / "data/as-published" / name
    data = read(path, label=label)
    assert (len(data), len(set(data.labels))) == (rows, classes)
    if name.endswith(".txt"):
        assert data.texts == [line.split("\t")[0] for line in path.read_text("utf-8").split("\n")[:-1]]
