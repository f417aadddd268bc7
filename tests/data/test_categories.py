import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ghirbal import InputError
from ghirbal.data import read, split

TEXTS = ["يا غبي", "صباح الخير", "اشتر الآن", "سأقتلك غدا", "لا أدري"]
NAN = np.nan


@pytest.mark.parametrize(
    ("on", "off"), [(1, 0), ("1.0", "0.0"), (True, False), ("Yes", "no"), ("OFF", "NOT_OFF"), ("نعم", "لا")]
)
def test_a_column_for_each_category(on, off):
    columns = {
        "insult": [on, off, off, None, None],
        "spam": [off, off, on, off, ""],
        "threat": [off, "NA", off, on, ""],
    }
    data = read({"text": TEXTS, **columns}, label=list(columns))
    assert (data.labels, data.harm) == (["harmful", "harmless", "harmless", "harmful"], None)
    assert_array_equal(list(data.categories.values()), [[1, 0, 0, NAN], [0, 0, 1, 0], [0, NAN, 0, 1]])
    assert_array_equal(data.take([3, 0]).categories["insult"], [NAN, 1])
    assert data.flaws.without_label == 1


def test_a_harmful_column_gives_the_labels():
    source = {"text": TEXTS[:3], "harmful": [0.2, 0.9, None], "hate": [0.7, 0, 1]}
    data = read(source, label=["harmful", "hate"])
    assert (data.labels, list(data.categories)) == (["harmless", "harmful", "harmful"], ["hate"])
    assert_array_equal(data.take([2, 0]).harm, [NAN, 0.2])
    assert read(source, label="harmful").labels == ["harmless", "harmful"]


@pytest.mark.parametrize(
    "cells",
    [
        ["insult,hate", "none", "spam", "Hate", ""],
        ["hate | insult", "normal", "spam", "hate", "NULL"],
        [["insult", "hate"], [], ["spam"], ["hate"], None],
        ["['insult', 'hate']", "[]", "['spam']", "['hate']", ""],
    ],
)
def test_a_list_in_one_column(cells):
    data = read({"text": TEXTS, "labels": cells})
    assert data.labels == ["harmful", "harmless", "harmless", "harmful"]
    found = {name.lower(): shares.tolist() for name, shares in data.categories.items()}
    assert found == {"hate": [1, 0, 0, 1], "insult": [1, 0, 0, 0], "spam": [0, 0, 1, 0]}


@pytest.mark.parametrize("labels", [["Yes, offensive", "No, clean"], ["Society, Culture", "Sport"], ["OFF", "NOT"]])
def test_ordinary_classes_are_no_categories(labels):
    data = read(zip(TEXTS, labels, strict=False))
    assert (data.labels, data.categories) == (labels, {})


def test_a_cell_that_is_no_mark_is_named():
    with pytest.raises(InputError, match="Line 2 has '3' in the column 'b'"):
        read({"text": TEXTS[:2], "a": [0, 1], "b": [1, 3]}, label=["a", "b"])


def test_published_files(shared):
    data = read(shared / "data/as-published/OSACT2020-sharedTask-train.txt", label=[2, 3])
    for part in split(data):
        assert (part.categories["OFF"] == 1).tolist() == [cell == "OFF" for cell in part.column(2)]
        assert (part.categories["HS"] == 1).tolist() == [cell == "HS" for cell in part.column(3)]
    data = read(shared / "data/open/mlma.csv", label="labels")
    assert data.categories["hateful"].tolist() == ["hateful" in cell for cell in data.column("labels")]
    assert "normal" not in data.categories
