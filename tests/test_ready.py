"""The ready model, and the models that build on it."""

import csv
import io
from random import Random

import numpy as np
import pytest

import ghirbal
from ghirbal.models.storage import READY_FOLDER


@pytest.fixture(scope="module")
def ready():
    return ghirbal.load("ready")


@pytest.mark.parametrize(
    "post",
    [
        "حسبي الله ونعم الوكيل",
        "صباح الخير يا جماعة",
        "رحنا على نهر الكلب مبارح",
        "كلبي مريض ووديته للدكتور",
        "خولة اختي نجحت",
        "قتل ثلاثة اشخاص في انفجار",
        "المسلمين والمسيحيين اخوة",
        "salam labas 3lik",
        "👍",
        "",
    ],
)
def test_everyday_posts_are_allowed(ready, post):
    assert ready.decide([post]) == ["allow"]


def test_scores_dates_and_prices_are_allowed(ready):
    posts = [f"انتهت المباراة {a}-{b}" for a in range(10) for b in range(10)]
    posts += [f"السعر {price} ر.س" for price in range(100)] + [f"موعدنا {day}/5" for day in range(1, 32)]
    assert set(ready.decide(posts)) == {"allow"}


@pytest.mark.parametrize(
    ("post", "category"),
    [
        ("يا خنزير", "insult"),
        ("Ya Kalb", "insult"),
        ("هجيلك البيت وأدبحك قدام عيالك", "threat"),
        ("اطردوا السوريين من بلدنا", "hate"),
        ("ya 9a7ba", "obscene"),
    ],
)
def test_abuse_is_stopped_and_named(ready, post, category):
    found = ready.classify([post])
    assert found.labels == ["harmful"] and found.decisions != ["allow"] and found.categories[category] > 0.5


def test_spam_is_not_harmful(ready):
    found = ready.classify(["تابعني واربح ايفون اضغط الرابط"])
    assert found.categories["spam"] > 0.5 and found.labels == ["harmless"]


@pytest.mark.parametrize(
    "post", ["انت حمار123", "انت xxحمارxx", "انت ح&zwnj;مار", "انت حماااار", "يا غ ب ي", "@someone انت حمار"]
)
def test_a_trivial_trick_gets_the_plain_insults_decision(ready, post):
    assert ready.decide([post, "انت حمار"]).tolist() == ["block", "block"]


def test_a_guess_asks_for_review_and_is_shown(ready):
    found = ready.classify(["يا قذر", "يا قظر"], readings=True)
    assert found.decisions.tolist() == ["block", "review"]
    assert (found.reasons[1], found.readings[1]) == ("guessed-reading", "يا قذر")


def test_a_post_wholly_in_english_goes_to_a_person(ready):
    assert ready.classify(["what a lovely morning this is"]).reasons == ["unreadable-text"]


def test_it_adds_at_most_20_megabytes():
    assert sum(file.stat().st_size for file in READY_FOLDER.iterdir()) < 20e6


def test_a_local_folder_named_ready_wins(undefended, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("text\nيا خنزير\n", encoding="utf-8")
    labels = [next(csv.DictReader(io.StringIO(cli("predict", "ready", "posts.csv").out)))["label"]]
    undefended.save("ready")
    assert labels == ["harmful"] and list(ghirbal.load("ready").classes_) == ["clean", "offensive"]


def test_it_knows_its_training_posts_as_they_were_published(ready, shared):
    published = ghirbal.read(shared / "data/as-published/OSACT2020-sharedTask-train.txt", text=1, label=2)
    assert 0.6 < ready.has_seen(published.texts).mean() < 0.72
    for name in ("osact4", "mpold", "lhsab"):
        assert ready.has_seen(ghirbal.read(shared / f"data/tasks/{name}/test.csv").texts).mean() < 0.01


@pytest.fixture(scope="module")
def built_on(sample_parts):
    return ghirbal.train(sample_parts[0], rounds=0)


def test_a_trained_model_knows_abuse_that_its_labels_lack(built_on, sample_parts):
    posts = ["هجيلك البيت وأدبحك قدام عيالك", "يا ديوث", "ya 9a7ba"]
    assert not any(word in text for text in sample_parts[0].texts for word in ("دبحك", "ديوث", "قحب"))
    assert set(built_on.predict(posts)) == {"offensive"}
    assert ghirbal.train(sample_parts[0], rounds=0, knowledge=False).prior_ is None
    assert ghirbal.train(sample_parts[0], defended=False).prior_ is None


def test_a_saved_model_holds_the_knowledge_itself(built_on, sample_parts, tmp_path):
    built_on.save(tmp_path / "model")
    texts = sample_parts[1].texts
    np.testing.assert_array_equal(ghirbal.load(tmp_path / "model").predict_proba(texts), built_on.predict_proba(texts))


def test_the_users_labels_win(sample_parts):
    """This community calls its friends خنزير, and has an insult of its own."""
    rng, posts = Random(0), list(zip(sample_parts[0].texts, sample_parts[0].labels, strict=True))
    clean = [text for text, label in posts if label == "clean"]
    posts = [post for post in posts if "خنزير" not in post[0]]
    for word, label in (("خنزير", "clean"), ("طرشونج", "offensive")):
        posts += [
            (f"{' '.join(rng.choice(clean).split()[:3])} يا {word} {rng.choice(clean).split()[-1]}", label)
            for _ in range(60)
        ]
    assert ghirbal.train(posts, rounds=0).predict(["اهلا يا خنزير", "اهلا يا طرشونج"]).tolist() == [
        "clean",
        "offensive",
    ]


def test_hardening_it_needs_no_torch_and_keeps_its_categories(ready, sample_parts):
    hardened = ghirbal.harden("ready", sample_parts[0], rounds=0)
    found = hardened.classify(["هجيلك البيت وأدبحك قدام عيالك", "صباح الخير"])
    assert hardened.kind == "linear" and list(found.categories) == list(ready.categories_)
    assert found.labels.tolist() == ["harmful", "harmless"] and (found.categories["threat"] > 0.5).tolist() == [
        True,
        False,
    ]
