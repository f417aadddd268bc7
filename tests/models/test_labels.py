import logging

import numpy as np
import pandas as pd
import pytest

import ghirbal
from ghirbal import InputError
from ghirbal.data import sample
from ghirbal.models import harmful_classes, match_labels

READY = ["harmful", "harmless"]


@pytest.mark.parametrize(
    ("harmless", "harmful"),
    [
        (["NOT_OFF"], ["OFF"]),
        (["NOT"], ["OFF"]),
        (["normal"], ["abusive", "hate"]),
        (["Non-Offensive"], ["Offensive"]),
        (["un-offensive", "inoffensive", "nonoffensive"], ["offensive"]),
        (["NotHateful", "nothate", "noHate", "hate-free"], ["Hateful"]),
        (["غير مسيء", "خالي من الإساءة", "عادية"], ["مسيئة", "مسئ", "تحريض"]),
        (["other"], ["extremist"]),
        (["clean"], ["insult", "sexual", "other", "gore"]),
        (["neither"], ["offensive_not_hate", "anti-muslim hate", "non-hate offensive", "anti-semitic"]),
        (["neither hate nor offensive", "counter-speech", "anti-ISIS"], ["pro-ISIS"]),
        (["not_sexual_harassment"], ["sexual_harassment"]),
        (["safe"], ["unsafe", "not safe", "inappropriate"]),
        (["لا يحتوي على إساءة", "in-offensive"], ["not targeted insult", "non-consensual sexual", "in-group hate"]),
        (["ham"], ["spam"]),
        (["negative", "positive"], []),
        (["off-topic", "office"], []),
        (["insult", "threat"], []),
        ([0, 1], []),
    ],
)
def test_harmful_classes_by_name(harmless, harmful):
    classes = [*harmless, *harmful]
    assert [classes[position] for position in harmful_classes(classes)] == harmful


def test_named_harmful_classes():
    assert harmful_classes(["Bad", "good"], ["bad"]) == (0,)
    with pytest.raises(InputError, match="Bad, good"):
        harmful_classes(["Bad", "good"], ["evil"])
    with pytest.raises(InputError, match="every class"):
        harmful_classes(["Bad", "good"], ["bad", "good"])


def test_numbers_match_only_classes_that_the_model_numbered():
    classes = ["NEGATIVE", "POSITIVE"]
    assert match_labels(classes, ["positive", "Negative"]).tolist() == [1, 0]
    assert match_labels(classes, ["good"], {"good": "positive"}).tolist() == [1]
    assert match_labels(classes, ["1", "0"], numbered=True).tolist() == [1, 0]
    with pytest.raises(InputError, match="--label-map 0=CLASS --label-map 1=CLASS"):
        match_labels(["extremist", "other"], ["1", "0"])
    with pytest.raises(InputError):
        match_labels(classes, ["1", "2"], numbered=True)


def test_the_hint_does_not_invert():
    with pytest.raises(InputError, match="--label-map NOT_OFF=clean --label-map OFF=offensive"):
        match_labels(["clean", "offensive"], ["OFF", "NOT_OFF"])


def test_classes_with_one_key_stay_apart_in_a_saved_model():
    assert match_labels(["مسئ", "مسيء", "سليم"], ["مسيء", "مسئ"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("column", "harmful", "harmless"),
    [
        ("label", ["OFF"], ["NOT_OFF"]),
        ("class", ["abusive", "hate"], ["normal"]),
        ("label", ["threat"], ["none"]),
        ("label", ["مسيء"], ["غير مسيء"]),
        ("label", ["extremist"], ["other"]),
        ("label", ["1"], ["0"]),
        ("toxic", [True], [False]),
        ("label", ["Yes"], ["No"]),
        ("label", [], ["no"]),
        ("is_clean", ["0"], ["1"]),
        ("not_offensive", ["no"], ["yes"]),
    ],
)
def test_usual_labels_match_harmful_and_harmless(column, harmful, harmless, caplog):
    with caplog.at_level(logging.INFO, "ghirbal"):
        found = match_labels(READY, [*harmful, *harmless], column=column)
    assert found.tolist() == [0] * len(harmful) + [1] * len(harmless)
    assert f"'{harmless[0]}' is 'harmless'" in caplog.text


@pytest.mark.parametrize(
    ("column", "labels"),
    [("label", ["positive", "negative", "neutral"]), ("label", ["POS"]), ("sentiment", [0, 1]), ("label", [0, 1, 2])],
)
def test_other_labels_do_not(column, labels):
    with pytest.raises(InputError, match="--label-map"):
        match_labels(READY, labels, column=column)


@pytest.fixture(scope="module")
def numbered():
    posts = sample().take(range(0, 600, 5))
    return posts.texts, [int(label == posts.labels[0]) for label in posts.labels]


@pytest.mark.parametrize("kind", [int, bool, np.int64])
def test_labels_keep_their_type(numbered, kind, tmp_path):
    texts, labels = numbered[0], list(map(kind, numbered[1]))
    ghirbal.train(pd.DataFrame({"text": texts, "label": labels}), defended=False).save(tmp_path / "model")
    model = ghirbal.load(tmp_path / "model")
    assert model.predict(texts).dtype == np.array(labels).dtype
    assert model.score(texts, labels) == ghirbal.evaluate(model, zip(texts, labels, strict=True)).accuracy > 0.9


def test_a_rare_class_is_set_aside_by_line(numbered, caplog):
    model = ghirbal.train([*zip(*numbered, strict=True), ("شيء آخر", 7)], defended=False)
    assert model.classes_.tolist() == [0, 1]
    assert "('7'): line 121" in caplog.text
