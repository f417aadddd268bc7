import shutil
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import ghirbal
from ghirbal.errors import InputError
from ghirbal.estimators.scores import per_class
from ghirbal.models import create

SETTINGS = {
    "vectors-logistic": {},
    "vectors-svc": {},
    "vectors-adaboost": {"trees": 10},
    "vectors-boosting": {"trees": 10},
    "vectors-lstm": {"epochs": 4, "hidden": 8, "batch_size": 16, "rate": 0.02},
    "linear": {},
}


@pytest.fixture(scope="module")
def half_the_words(topics):
    """Training posts that use only the first four words of each topic."""
    random, labels = np.random.default_rng(0), list(topics) * 40
    return [" ".join(random.choice(topics[label][:4], 5)) for label in labels], labels


@pytest.mark.parametrize("name", SETTINGS)
def test_a_saved_model_stands_alone_and_knows_words_it_never_saw(name, folder, half_the_words, topics, tmp_path):
    if name == "vectors-lstm" and not find_spec("torch"):
        pytest.skip("the LSTM needs torch")
    own = shutil.copytree(folder, tmp_path / "vectors")
    model = create(name, vectors=own, defended=False, **SETTINGS[name]).fit(*half_the_words)
    model.save(tmp_path / "model")
    shutil.rmtree(own)
    loaded, unseen = ghirbal.load(tmp_path / "model"), [" ".join(words[4:]) for words in topics.values()]
    assert loaded.predict(unseen).tolist() == list(topics)
    texts = [*unseen, "", "\ud800 ؟", "قمر " * 300]
    singly = np.concatenate([loaded.predict_proba([text]) for text in texts])
    assert singly == pytest.approx(model.predict_proba(texts), abs=1e-5)
    assert loaded.fit(*half_the_words).predict_proba(texts) == pytest.approx(singly, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("vectors-logistic", LogisticRegression),
        ("vectors-svc", SVC),
        ("vectors-adaboost", AdaBoostClassifier),
        ("vectors-boosting", GradientBoostingClassifier),
    ],
)
def test_plain_arrays_score_as_scikit_learn_does(name, kind, classes, monkeypatch):
    fitted, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, *data: fitted.append(self) or fit(self, *data))
    random, model = np.random.default_rng(0), create(name, **SETTINGS[name])
    features, new = random.normal(0, 0.4, (2, 300, 6)).astype(np.float32)
    task = SimpleNamespace(classes=range(classes), seed=0)
    targets = (features + random.normal(0, 0.3, (300, 6)))[:, :classes].argmax(1)
    ours = model.estimator._scores(model.estimator._fit(features, targets, random.uniform(0.5, 2, 300), task), new)
    if kind is AdaBoostClassifier:
        assert ours.argmax(axis=1).tolist() == fitted[0].predict(new).tolist()
    else:
        theirs = np.column_stack([one.decision_function(new) for one in fitted])
        assert per_class(ours) == pytest.approx(per_class(theirs), abs=1e-5)


def test_the_defence_and_the_vectors_agree_on_spelling(folder, half_the_words):
    model = ghirbal.train(ghirbal.Dataset(*half_the_words), "vectors-logistic", vectors=folder)
    assert model.predict(["مبـــاراة", "سلطه", "فَضاء"]).tolist() == ["sport", "food", "sky"]


def test_vectors_must_be_given(half_the_words):
    with pytest.raises(InputError, match="needs --vectors"):
        create("vectors-svc", defended=False).fit(*half_the_words)
