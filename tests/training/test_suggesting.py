import csv
from dataclasses import replace
from random import Random

import numpy as np
import pytest

import ghirbal
from ghirbal.data import write_table

FILLER = ["صباح", "الخير", "يوم", "جميل", "شكرا", "كتاب", "بيت", "سلام", "قهوة", "بحر", "شارع", "مدينة", "قلم", "ورد"]
WRONG = [3, 40, 77, 200]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def posts():
    rng, insult, threat = Random(0), np.arange(300) % 4 == 0, np.arange(300) % 5 == 0
    words = [
        [*rng.sample(FILLER, 4), *["حمار"] * int(insult[row]), *["سأقتلك"] * int(threat[row])] for row in range(300)
    ]
    labels = np.where(insult | threat, "harmful", "harmless").tolist()
    return ghirbal.Dataset(
        list(map(" ".join, words)), labels, categories={"insult": insult * 1.0, "threat": threat * 1.0}
    )


def test_picks_are_the_posts_that_the_model_gets_wrong_more_often(undefended, sample_parts):
    test = sample_parts[1]
    wrong = undefended.predict(test.texts) != np.array(test.labels)
    found = ghirbal.suggest(undefended, test.texts, 20)
    assert found.texts == [test.texts[row - 1] for row in found.rows]
    assert wrong[np.array(found.rows) - 1].mean() > 1.5 * wrong.mean()


def test_a_flood_gives_one_post_and_none_once_it_is_done(undefended, sample_parts):
    texts = sample_parts[1].texts
    message = ghirbal.suggest(undefended, texts, 1).texts[0]
    flood = [f"RT @user{number}: {message} http://t.co/{number}" for number in range(500)]
    picked = ghirbal.suggest(undefended, flood + texts, 10).texts
    assert (len(picked), sum(message in text for text in picked)) == (10, 1)
    assert not any(
        message in text for text in ghirbal.suggest(undefended, flood + texts, 10, exclude=[[message]]).texts
    )


def test_posts_without_words_and_short_files_are_no_trouble(undefended, caplog):
    assert sorted(ghirbal.suggest(undefended, ["😀", "؟", "😀", " "], 5).texts) == ["؟", "😀"]
    assert "Only 2 posts" in caplog.text


def test_flipped_labels_come_first_even_for_a_model_that_learned_them(posts):
    other = {"harmful": "harmless", "harmless": "harmful"}
    noisy = ghirbal.Dataset(posts.texts, [other[one] if row in WRONG else one for row, one in enumerate(posts.labels)])
    found = ghirbal.suggest(ghirbal.train(noisy, defended=False, cost=100), noisy, len(WRONG))
    assert sorted(row - 1 for row in found.rows) == WRONG
    assert found.suggested_labels == [posts.labels[row - 1] for row in found.rows]


def test_a_wrong_category_is_named(posts, undefended):
    threat = posts.categories["threat"].copy()
    threat[[4, 20, 25]] = 1, 0, np.nan
    found = ghirbal.suggest(undefended, replace(posts, categories=posts.categories | {"threat": threat}), 2)
    assert dict(zip(found.rows, found.suggested_labels, strict=True)) == {5: "not threat", 21: "threat"}


def test_columns_named_after_the_models_categories_are_its_labels(posts):
    columns = {"text": posts.texts} | {name: shares.tolist() for name, shares in posts.categories.items()}
    columns["insult"][8] = 0
    found = ghirbal.suggest(ghirbal.train(posts, defended=False), columns, 1)
    assert (found.rows, found.texts) == ([9], [posts.texts[8]])


def test_the_file_keeps_rows_and_columns_and_trains_once_it_is_filled_in(cli, undefended, sample_parts, tmp_path):
    undefended.save(model := tmp_path / "model")
    test, source, output = sample_parts[1], tmp_path / "posts.csv", tmp_path / "next.csv"
    labels = [label if row < 10 else "" for row, label in enumerate(test.labels)]
    write_table(source, ["id", "post", "label"], zip(range(len(test)), test.texts, labels, strict=True))
    assert cli("suggest", model, source, "-n", 40, "-o", output).code == 0
    rows = rows_of(output)
    assert len(rows) == 40
    for row in rows:
        assert (row["text"], int(row["row"]) - 2, row["label"]) == (test.texts[int(row["id"])], int(row["id"]), "")
        assert int(row["id"]) >= 10
        row["label"] = test.labels[int(row["id"])]
    assert ghirbal.read(rows).labels == [row["label"] for row in rows]
    assert "would replace" in cli("suggest", model, source, "-o", source).err
