"""Input cells come out as they went in, or the job says why not."""

import csv
import datetime
import json
import uuid
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ghirbal import InputError, clean_file
from ghirbal.data import write_table

NESTED = [
    {"id": 1, "snippet": {"textOriginal": "صباح الخير", "author": {"name": "ابن الكلب", "age": None}}},
    {"id": 2, "snippet": {"textOriginal": "مساء النور", "author": None}},
]


@pytest.mark.parametrize("whole_folder", [False, True])
def test_parquet_columns_keep_their_types(tmp_path, whole_folder):
    columns = {
        "text": pa.array(["a b", None], pa.large_string()),
        "id": pa.array([2**64 - 1, None], pa.uint64()),
        "score": pa.array([0.1, 2], pa.float32()),
        "price": pa.array([Decimal("1.10"), None], pa.decimal128(9, 2)),
        "tags": pa.array([[1, None], []], pa.list_(pa.int8())),
        "user": [{"name": "a", "seen": {"day": datetime.date(2024, 3, 4)}}, None],
        "counts": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
        "exact": pa.array([1_700_000_000_123_456_789, 0], pa.timestamp("ns", "Asia/Riyadh")),
        "time": pa.array([1_700_000_000_000, None], pa.timestamp("ms", "UTC")),
        "kind": pa.array(["x", "y"]).dictionary_encode(),
        "raw": [b"\xff", b""],
        "key": pa.array([uuid.UUID(int=5).bytes, None], pa.uuid()),
        "nothing": pa.array([None, None], pa.int16()),
    }
    (folder := tmp_path / "in").mkdir()
    pq.write_table(pa.table(columns), folder / "a.parquet")
    clean_file(folder if whole_folder else folder / "a.parquet", output := tmp_path / "cells=1" / "b.parquet")
    with output.open("rb") as file:
        assert pq.read_table(file).select(list(columns)).equals(pq.read_table(folder / "a.parquet"))


@pytest.mark.parametrize("gap", [0, 3000])
@pytest.mark.parametrize(
    ("cells", "written"),
    [
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([2**70, 1], [str(2**70), "1"]),
        ([1, 0.5], [1.0, 0.5]),
        ([True, 0.5], ["True", "0.5"]),
        ([1, "a"], ["1", "a"]),
        ([["a"], ["b", "c"]], [["a"], ["b", "c"]]),
        ([{}, {}], ["{}", "{}"]),
    ],
)
def test_a_parquet_column_of_mixed_cells_loses_nothing(tmp_path, cells, written, gap):
    write_table(tmp_path / "a.parquet", ["cell"], [cells[:1], *[[None]] * gap, cells[1:]])
    assert pq.read_table(tmp_path / "a.parquet")["cell"].drop_null().to_pylist() == written


def test_nested_objects_stay_nested_in_json_and_are_flat_in_csv(tmp_path):
    (source := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, NESTED)))
    for name in ("b.json", "b.csv"):
        clean_file(source, tmp_path / name, text="snippet.textOriginal", profile="none")
    expected = [row | {"cleaned": row["snippet"]["textOriginal"]} for row in NESTED]
    assert json.loads((tmp_path / "b.json").read_bytes()) == expected
    assert list(csv.reader((tmp_path / "b.csv").read_text("utf-8-sig").splitlines()))[:2] == [
        ["id", "snippet.textOriginal", "snippet.author.name", "snippet.author.age", "cleaned"],
        ["1", "صباح الخير", "ابن الكلب", "", "صباح الخير"],
    ]
    with pytest.raises(InputError, match=r"(?s)objects, not posts.*snippet\.textOriginal"):
        clean_file(source, text="snippet")


def test_workbook_cells(tmp_path):
    texts = ["1.10", "1234567890123456789.0", "0.1234567890123456789", "1.", "-0", "1e5", "😂" * 16_383]
    times = [datetime.datetime(2024, 3, 4, 5, 6), datetime.time(5, 6), datetime.timedelta(hours=30)]
    unfit = [2**60, Decimal("1.10"), datetime.date(1850, 1, 1), datetime.datetime(2024, 3, 4, tzinfo=datetime.UTC)]
    row = [*texts, *times, "12.5", *unfit]
    write_table(tmp_path / "a.xlsx", [f"c{at}" for at in range(len(row))], [row])
    cells = [cell.value for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]]
    assert cells == [*texts, *times, 12.5, *map(str, unfit)]


def test_a_post_that_a_workbook_would_cut_stops_the_job(tmp_path):
    with pytest.raises(InputError, match=r"Row 1 .* an emoji counts as two"):
        write_table(tmp_path / "a.xlsx", ["text"], [["غبي" + "😂" * 20_000]])


@pytest.mark.parametrize("days", [1e9, 1e12, 1e300, -1e300])
def test_a_huge_duration_is_named(tmp_path, days):
    book = openpyxl.Workbook()
    book.active.append(["text", "took"])
    book.active.append(["a b", days])
    book.active["B2"].number_format = "[h]:mm"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"Row 2 .* out of range"):
        clean_file(tmp_path / "a.xlsx")


def test_a_sheet_column_that_is_filled_only_far_down_is_kept(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "text"], *[[1, "a b"]] * 1500, [2, "c d", None, "note"]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    clean_file(tmp_path / "a.xlsx", tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text("utf-8").splitlines()[-1] == "2,c d,,note,c d"


def test_a_sheet_past_the_size_of_a_plain_zip_file(tmp_path, monkeypatch):
    monkeypatch.setattr("zipfile.ZIP64_LIMIT", 10_000)
    write_table(tmp_path / "a.xlsx", ["text"], [["غبي" * 5_000]])
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value == "غبي" * 5_000
