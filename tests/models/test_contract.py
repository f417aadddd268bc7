"""What every model promises, whatever is inside it."""

from functools import cache
from random import Random

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import ghirbal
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

    def make(name):
        if name not in NEEDS_NO_TORCH:
            pytest.importorskip("transformers", reason="the neural extra is not installed")
        model = create(name, defended=False)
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
    return cache(lambda name: untrained(name).fit(*posts))


every_model = pytest.mark.parametrize("name", TRAINABLE)


@every_model
def test_any_text_gets_probabilities_and_a_label(name, trained):
    model = trained(name)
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
