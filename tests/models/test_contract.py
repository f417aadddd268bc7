"""What every model promises, whatever is inside it."""

from functools import cache
from random import Random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import ghirbal
from ghirbal.estimators.base import Texts
from ghirbal.models import create
from ghirbal.models.registry import TRAINABLE
from ghirbal.vectors import Posts, train_vectors

ODD = ["", " ", "🖕", "\0", "\ud800", "ـــ", "=1+1", "a" * 3000, "سطر\nآخر", "أَنْتَ غَبِيٌّ", "حمار " * 300]
TINY = {"epochs": 1, "dim": 8, "lstm_units": 4, "dense": 8, "filters": [4]}
NEEDS_NO_TORCH = ("linear", "ensemble", "vectors-logistic", "vectors-svc", "vectors-adaboost", "vectors-boosting")


@pytest.fixture(scope="module")
def posts():
    rng, words = Random(0), ["صباح", "الخير", "يوم", "جميل", "شكرا", "كتاب", "بيت", "سلام", "قهوة", "بحر"]
    texts = [" ".join([*rng.sample(words, 5), "حمار" if number % 3 == 0 else "قلم"]) for number in range(90)]
    return texts, ["offensive" if "حمار" in text else "clean" for text in texts]


@pytest.fixture(scope="module")
def untrained(posts, tmp_path_factory, request):
    """A function from a model's name to the smallest such model."""
    folder = tmp_path_factory.mktemp("contract")
    (folder / "posts.txt").write_text("\n".join(posts[0]), encoding="utf-8")
    train_vectors(Posts([folder / "posts.txt"]), folder / "vectors", threads=1, dim=8, sample=0, epochs=1)

    def make(name, defended=True):
        if name not in NEEDS_NO_TORCH:
            pytest.importorskip("transformers", reason="the neural extra is not installed")
        model = create(name, defended=defended)
        settings = {setting: value for setting, value in TINY.items() if setting in model.get_params()}
        if name.startswith("vectors"):
            settings["vectors"] = str(folder / "vectors")
        elif name == "ensemble":
            settings["members"] = "linear,linear"
        elif "encoder" in model.get_params():
            settings["encoder"] = str(request.getfixturevalue("tiny")())
        return model.set_params(**settings)

    return make


@pytest.fixture(scope="module")
def trained(untrained, posts):
    return cache(lambda name, defended=True: untrained(name, defended).fit(*posts))


every_model = pytest.mark.parametrize("name", TRAINABLE)


@every_model
@pytest.mark.parametrize("defended", [True, False])
def test_any_text_gets_probabilities_and_a_label(name, defended, trained):
    model = trained(name, defended)
    probabilities = model.predict_proba(ODD)
    assert probabilities.shape == (len(ODD), 2)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert set(model.predict(ODD)) <= set(model.classes_) == {"clean", "offensive"}
    assert model.predict_proba([]).shape == (0, 2)
    with pytest.raises(ghirbal.InputError, match="one string"):
        model.predict("يا غبي")


@every_model
def test_a_score_does_not_depend_on_the_batch(name, trained, posts):
    texts = [*ODD, *posts[0][:5]]
    alone = np.concatenate([trained(name).predict_proba([text]) for text in texts])
    np.testing.assert_allclose(trained(name).predict_proba(texts), alone, atol=1e-3)


@every_model
def test_a_saved_model_gives_the_same_answers(name, trained, posts, tmp_path):
    trained(name).save(tmp_path / "model")
    loaded = ghirbal.load(tmp_path / "model")
    np.testing.assert_allclose(loaded.predict_proba(posts[0]), trained(name).predict_proba(posts[0]), atol=1e-6)
    assert loaded.decide(posts[0]).tolist() == trained(name).decide(posts[0]).tolist()


@every_model
def test_a_clone_with_the_same_seed_learns_the_same(name, trained, untrained, posts):
    again = clone(untrained(name)).fit(*posts)
    np.testing.assert_allclose(again.predict_proba(posts[0]), trained(name).predict_proba(posts[0]), atol=1e-4)


@every_model
def test_the_defence_reads_a_plain_disguise_as_the_word(name, trained):
    plain, disguised = trained(name).predict_proba(["يوم جميل حمار", "يوم جميل حِمـــ\u200cار"])
    np.testing.assert_allclose(disguised, plain, atol=1e-6)


@every_model
def test_what_an_estimator_declares_is_there(name, trained):
    model = trained(name)
    assert model.estimator.count_parameters() > 0
    assert model.classify(ODD[:2]).categories == {}
    for method in model.estimator.internals():
        assert len(ghirbal.explain(model, "يوم جميل حمار", method).weights) == 3


@every_model
def test_a_copy_learns_without_changing_the_model(name, trained, posts):
    model, before = trained(name), trained(name).predict_proba(posts[0][:9])
    other = model.copy()
    other.learn(other.resume(posts[0], np.eye(2)[[int(label == "clean") for label in posts[1]]]))
    np.testing.assert_array_equal(model.predict_proba(posts[0][:9]), before)
    assert not np.array_equal(other.predict_proba(posts[0][:9]), before)


def test_sample_weight_decides_between_posts_that_disagree(posts):
    texts = [*posts[0], *(f"{text} تفاح" for text in posts[0][1:60:3] + posts[0][2:60:3])]
    labels, asked = [*posts[1], *["clean", "offensive"] * 20], ["يوم جميل قلم تفاح"]
    for pair, wanted in {(5, 0.1): "clean", (0.1, 5): "offensive", (1, 0): "clean"}.items():
        weights = [1] * 90 + list(pair) * 20
        model = create("linear", defended=False, balance="none").fit(texts, labels, sample_weight=weights)
        assert model.classes_[model.estimator.logits(Texts.of(asked), model.task).argmax()] == wanted
    with pytest.raises(ghirbal.InputError, match="sample_weight"):
        model.fit(texts, labels, sample_weight=[1])


def test_inside_scikit_learn_with_numbers_for_labels(posts):
    numbers = np.array([label == "offensive" for label in posts[1]], int)
    assert cross_val_score(make_pipeline(create("linear", defended=False)), posts[0], numbers, cv=3).min() > 0.9


@pytest.mark.parametrize("balance", ["weights", "up", "down", "none"])
def test_english_with_three_unequal_classes(balance):
    rng, filler = Random(0), ["the", "a", "today", "report", "says", "new", "big", "old", "more"]
    keys = {"sport": ("goal", 80), "money": ("bank", 25), "food": ("soup", 10)}
    rows = [(" ".join([*rng.sample(filler, 5), key]), label) for label, (key, n) in keys.items() for _ in range(n)]
    model = create("linear", defended=False, balance=balance).fit(*zip(*rows, strict=True))
    assert model.predict(["the big GOAL", "a new bank", "more soup today"]).tolist() == list(keys)
