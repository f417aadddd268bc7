from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pytest

import ghirbal
from ghirbal.estimators.linear.estimator import Linear
from ghirbal.models import Model, Scorer
from ghirbal.models.calibration import fit_categories

FILLER = ["صباح", "الخير", "يوم", "جميل", "شكرا", "كتاب", "بيت", "سلام", "قهوة", "بحر", "شارع", "مدينة"]
ASKED = ["يوم حمار", "يوم سأقتلك", "حمار سأقتلك", "يوم جميل", "صباح الخير " * 15 + "سأقتلك"]


@pytest.fixture(scope="module")
def posts():
    """A third of the threats are marked unknown, which must not count as no."""
    rng, rows = Random(0), np.arange(360)
    insult, threat = rows % 4 == 0, rows % 5 == 0
    texts = [
        " ".join([*rng.sample(FILLER, 5), *["حمار"] * a, *["سأقتلك"] * b])
        for a, b in zip(insult.tolist(), threat.tolist(), strict=True)
    ]
    categories = {"insult": insult * 1.0, "threat": np.where(threat & (rows % 3 == 0), np.nan, threat)}
    return ghirbal.Dataset(texts, np.where(insult | threat, "harmful", "harmless").tolist(), categories=categories)


@pytest.mark.parametrize("defended", [True, False])
def test_each_category_is_learned_on_its_own(posts, defended, tmp_path):
    ghirbal.train(posts, defended=defended, rounds=1).save(tmp_path)
    model, asked = ghirbal.load(tmp_path), ASKED if defended else ASKED[:4]
    found = model.classify(asked)
    assert (model.categories_, found.probabilities.shape) == (["insult", "threat"], (len(asked), 2))
    assert (found.categories["insult"] > 0.5).tolist() == [True, False, True, False, False][: len(asked)]
    assert (found.categories["threat"] > 0.5).tolist() == [False, True, True, False, True][: len(asked)]
    assert found.categories["threat"][1] > 0.85
    assert found.labels.tolist()[:4] == ["harmful", "harmful", "harmful", "harmless"]
    assert model.classify([]).categories["threat"].shape == (0,)


def test_hardening_keeps_the_categories_and_needs_them(posts):
    model = ghirbal.train(posts, defended=False)
    assert ghirbal.harden(model, posts, rounds=0).classify(["يوم ح م ا ر"]).categories["insult"] > 0.5
    with pytest.raises(ghirbal.InputError, match="category 'insult'"):
        ghirbal.harden(model, replace(posts, categories={}))


def test_an_estimator_without_categories_says_so(posts):
    with pytest.raises(ghirbal.InputError, match="one label a post"):
        ghirbal.train(posts, "ensemble", members="linear,linear")


def test_a_soft_label_counts_for_less(posts):
    harm = np.where(posts.categories["insult"] == 1, 1, np.where(np.array(posts.labels) == "harmful", 0.6, 0))
    insult, threat = ghirbal.train(replace(posts, harm=harm), defended=False).classify(ASKED[:2]).risks
    assert insult > threat


def test_calibration_recovers_a_categorys_probabilities():
    rng = np.random.default_rng(0)
    true = rng.normal(-2, 2, (20_000, 1))
    targets = np.where(rng.random(true.shape) < 0.3, np.nan, rng.random(true.shape) < 1 / (1 + np.exp(-true)))
    assert fit_categories((true - 1) / 3, targets)[0][:2] == pytest.approx((3, 1), abs=0.2)


@dataclass(eq=False, kw_only=True)
class SuspectsSpacing(Linear):
    reads_written = True

    def logits(self, texts, task):
        return super().logits(texts, task) + [[text.count(" "), 0] for text in texts.normalised.texts()]


def test_an_estimator_may_read_the_text_from_before_restoration(posts):
    model, texts = Model(SuspectsSpacing(wary=False)).fit(posts.texts, posts.labels), ["صباح الخير", "ص ب ا ح الخير"]
    assert len(set(model.profile_(texts))) == 1
    assert model.predict_proba(texts)[0, 0] < model.predict_proba(texts)[1, 0]
    np.testing.assert_array_equal(Scorer(model)(texts), model.predict_proba(texts))


def test_predict_writes_each_category(posts, tmp_path):
    model = ghirbal.train(posts, defended=False)
    (tmp_path / "posts.txt").write_text("\n".join(ASKED), encoding="utf-8")
    ghirbal.predict_file(model, tmp_path / "posts.txt", tmp_path / "scored.csv")
    columns = ghirbal.read(tmp_path / "scored.csv").columns
    for name, probabilities in model.classify(ASKED).categories.items():
        assert list(map(float, columns[f"p_{name}"])) == pytest.approx(probabilities, abs=1e-7)
