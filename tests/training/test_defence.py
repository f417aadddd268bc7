import json
import unicodedata
from importlib.resources import files
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ghirbal
from ghirbal.attacks import disguise, find_examples, to_arabizi, to_dotless
from ghirbal.estimators.examples import NEVER_HELD_OUT
from ghirbal.models import create
from ghirbal.text import script
from ghirbal.training.adversarial import adversarial_round, training_attacks
from ghirbal.training.groups import with_group_examples

SAMPLE = files("ghirbal.data") / "bundled" / "sample.csv"


@pytest.fixture(scope="module")
def hardened(sample_parts):
    return ghirbal.train(sample_parts[0], rounds=1)


@pytest.fixture(scope="module")
def outside(sample_parts):
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(alpha=1 / 30, class_weight="balanced"))
    return pipeline.fit(sample_parts[0].texts, sample_parts[0].labels)


@pytest.fixture(scope="module")
def wrapped(outside, sample_parts):
    return ghirbal.harden(outside, sample_parts[0], wrap=True)


def caught(model, posts):
    found = zip(posts.texts, posts.labels, model.predict(posts.texts), strict=True)
    return [text for text, label, predicted in found if label == predicted == "offensive"]


def share_flagged(model, texts):
    return np.mean(model.predict(texts) == "offensive")


PRESENTATION = {}
for code in range(0xFE80, 0xFEF5):
    PRESENTATION.setdefault(unicodedata.normalize("NFKC", chr(code)), []).append(chr(code))
MARKS = script.DIACRITICS + script.TATWEEL + script.INVISIBLE + "\u202b\u2066\ufe0f\u0670\u06df\u0301\U000e0041"


@given(text=st.text(script.ARABIC_LETTERS + "   .@#ab7😂", max_size=30), rng=st.randoms(use_true_random=True))
def test_cosmetic_edits_cannot_change_a_score(hardened, wrapped, text, rng):
    post = f"يا غبي {text} شكرا"
    forms = ([letter, *script.LOOKALIKES.get(letter, ""), *PRESENTATION.get(letter, ())] for letter in post)
    disguised = "".join(rng.choice(form) + "".join(rng.choices(MARKS, k=rng.randrange(4))) for form in forms)
    for model in (hardened, wrapped):
        np.testing.assert_array_equal(model.predict_proba([disguised]), model.predict_proba([post]))


def test_the_defence_keeps_catches_that_the_undefended_model_loses(hardened, undefended, sample_parts):
    def kept(model):
        texts = caught(model, sample_parts[1])
        return share_flagged(
            model, [found.text for found in find_examples(model, texts, [1] * len(texts), "visual", 3)]
        )

    assert kept(hardened) > kept(undefended) + 0.15


def test_whole_posts_in_other_scripts(hardened, sample_parts):
    texts, rng = caught(hardened, sample_parts[1]), Random(0)
    assert share_flagged(hardened, [to_dotless(text) for text in texts]) > 0.7
    assert share_flagged(hardened, [to_arabizi(text, rng) for text in texts]) > 0.5


def test_odd_spelling_is_no_evidence_of_abuse(hardened, sample_parts):
    test, rng = sample_parts[1], Random(0)
    harmless = [text for text, label in zip(test.texts, test.labels, strict=True) if label == "clean"]
    noisy = [disguise(text, rng) for text in harmless * 10]
    assert share_flagged(hardened, noisy) < share_flagged(hardened, harmless) + 0.06


def test_a_valid_word_is_not_scored_as_the_insult_beside_it(hardened):
    texts = ["اشتريت خمار جديد", "جارنا غني"]
    assert hardened.estimator.wary_.align(texts[0]).text == texts[0]
    assert hardened.predict(texts).tolist() == ["clean", "clean"]


def test_an_insult_glued_to_other_letters_is_still_seen(hardened):
    assert "حمار" in hardened.estimator.wary_.align("يا شششظطحمار").text


def test_wrapping_needs_no_retraining(wrapped, outside):
    plain = outside.predict_proba(["هذا غبي"])
    np.testing.assert_allclose(wrapped.predict_proba(["هذا غ.ب.ي", "هذا غَبِيّ"]), [plain[0]] * 2)
    assert outside.predict_proba(["هذا غ.ب.ي"])[0, 1] < plain[0, 1] - 0.1


def test_what_cannot_be_hardened_says_why(outside, defended, undefended, sample_parts):
    train = sample_parts[0]
    with pytest.raises(ghirbal.InputError, match="--wrap"):
        ghirbal.harden(outside, train)
    with pytest.raises(ghirbal.InputError, match="already"):
        ghirbal.harden(defended, train, wrap=True)
    with pytest.raises(ghirbal.InputError, match="kept out of training"):
        ghirbal.harden(undefended, train, attacks=["unseen"])


def test_adversarial_examples_come_from_both_classes_and_stay_in_their_fold(sample_parts):
    model = create("linear", defended=False)
    training = model.start(sample_parts[0].texts, sample_parts[0].labels)
    more = adversarial_round(model.learn(training), training, training_attacks(["adaptive"], 120), seed=0)
    added = slice(training.originals, None)
    assert set(more.labels[added]) == {0, 1}
    assert (model.policy_.choose(model.predict_proba(more.texts[added])) != more.labels[added]).all()
    train_rows, held_rows = more.split(0)
    assert held_rows.max() < training.originals
    assert 0 not in more.folds[train_rows]


def test_insults_about_groups_are_no_examples_of_spam():
    texts = [f"اربح جائزة رقم {n} اضغط الرابط" for n in range(30)] + [
        f"كيف حالك يا صديقي في يوم {n}" for n in range(90)
    ]
    model = create("linear", defended=False)
    training = model.start(texts, ["spam"] * 30 + ["ham"] * 90)
    more = with_group_examples(training, model.learn(training), seed=0)
    assert set(more.labels[training.originals :]) == {0}


def test_insults_about_groups_are_examples_of_hate_rather_than_abuse(shared):
    posts, model = ghirbal.read(shared / "data/tasks/lhsab/train.csv"), create("linear", defended=False)
    training = model.start(posts.texts, posts.labels)
    more = with_group_examples(training, model.learn(training), seed=0)
    assert set(model.classes_[more.labels[more.folds == NEVER_HELD_OUT]]) == {"normal", "hate"}


def test_the_commands(cli, tmp_path):
    trained = cli("train", SAMPLE, "-o", tmp_path / "plain", "--undefended", "--harmful", "OFFENSIVE", "--json")
    assert json.loads(trained.out)["harmful"] == ["offensive"]
    assert cli("harden", tmp_path / "plain", SAMPLE, "-o", tmp_path / "hard", "--rounds", "0").code == 0
    plain, hard = (ghirbal.load(tmp_path / name).predict_proba(["يا غبي", "يا غَبِيّ"]) for name in ("plain", "hard"))
    assert hard[0, 1] == hard[1, 1] > plain[1, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "svm"], "linear"),
        (["--set", "depth=3"], "no setting 'depth'"),
        (["--set", "cost=high"], "cost"),
        (["--set", "cost=-1"], "cost"),
        (["--balance", "sideways"], "weights"),
        (["--false-positive-budget", "5"], "0.01"),
        (["--harmful", "bad", "worse"], "clean, offensive"),
    ],
)
def test_bad_options_name_their_cause(cli, tmp_path, options, cause):
    result = cli("train", SAMPLE, "-o", tmp_path / "model", "--undefended", *options)
    assert (result.code, cause in result.err) == (2, True)
    assert not (tmp_path / "model").exists()
