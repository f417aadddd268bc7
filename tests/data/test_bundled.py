"""The bundled texts are large enough, free of repeats, and the check is held apart."""

import csv
import re
from collections import Counter
from importlib.resources import files

import pytest

FORMS = {"definite_plural", "plural", "singular", "feminine"}
SPELLING_VARIANTS = str.maketrans("أإآىة", "ااايه")


def read(name):
    with (files("ghirbal.data") / "bundled" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def words(text):
    unmarked = re.sub("[\u064b-\u0652]", "", text)
    return tuple(re.findall(r"\w+", unmarked.translate(SPELLING_VARIANTS)))


def runs(text, length):
    tokens = words(text)
    return {tokens[start : start + length] for start in range(len(tokens) - length + 1)}


def counts(name, *columns):
    return Counter("/".join(row[column] for column in columns) for row in read(name))


@pytest.fixture(scope="module")
def hardening_examples():
    terms = read("group-terms.csv")
    return [
        frame["frame"].format(term["term"])
        for frame in read("group-frames.csv")
        for term in terms
        if term["form"] == frame["form"]
    ]


@pytest.mark.parametrize(
    ("name", "columns", "least"),
    [
        ("sample.csv", ["text", "label", "dialect"], 660),
        ("group-terms.csv", ["term", "group", "form"], 170),
        ("group-frames.csv", ["frame", "form", "label"], 230),
        ("group-check.csv", ["text", "label", "group", "kind"], 280),
    ],
)
def test_file_has_enough_complete_and_distinct_rows(name, columns, least):
    rows = read(name)
    assert len(rows) >= least
    assert all(list(row) == columns and all(row.values()) for row in rows)
    seen = Counter(words(row[columns[0]]) for row in rows)
    assert [text for text, count in seen.items() if count > 1] == []


def test_dialect_says_nothing_about_the_sample_label():
    assert set(counts("sample.csv", "label")) == {"clean", "offensive"}
    totals = counts("sample.csv", "dialect")
    labelled = counts("sample.csv", "dialect", "label")
    assert len(totals) == 6
    for dialect, total in totals.items():
        assert 0.35 <= labelled[f"{dialect}/offensive"] / total <= 0.45


def test_every_form_has_terms_and_frames_of_both_labels():
    assert set(counts("group-terms.csv", "form")) == FORMS
    expected = {f"{form}/{label}" for form in FORMS for label in ("harmless", "harmful")}
    assert set(counts("group-frames.csv", "form", "label")) == expected


def test_every_frame_has_one_slot():
    for row in read("group-frames.csv"):
        assert re.fullmatch(r"[^{}]*\{\}[^{}]*", row["frame"])


def test_check_has_every_kind_for_every_group():
    found = counts("group-check.csv", "group", "kind", "label")
    assert set(found) == {
        f"{group}/{kind}"
        for group in ("religion", "sect", "nationality", "women", "other")
        for kind in ("mention/harmless", "counter-speech/harmless", "attack/harmful")
    }
    assert min(found.values()) >= 10


def test_check_shares_no_sentence_or_four_words_in_a_row_with_training(hardening_examples):
    training = hardening_examples + [row["text"] for row in read("sample.csv")]
    sentences = {words(text) for text in training}
    phrases = set().union(*(runs(text, 4) for text in training))
    for row in read("group-check.csv"):
        assert words(row["text"]) not in sentences
        assert not runs(row["text"], 4) & phrases


def test_no_check_sentence_is_a_frame_around_another_term():
    texts = [" ".join(words(row["text"])) for row in read("group-check.csv")]
    for row in read("group-frames.csv"):
        before, after = (" ".join(words(side)) for side in row["frame"].split("{}"))
        if before or after:
            assert [t for t in texts if t.startswith(before) and t.endswith(after)] == []
