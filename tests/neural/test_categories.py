from random import Random

import numpy as np
import pytest
from tiny_encoders import HARMLESS, INSULT

import ghirbal

MULTI = {"problem_type": "multi_label_classification"}
TEXTS = ["صباح الخير يا حمار", "بيت", "كتاب جميل جدا"]
SPAM = "!"


def sigmoids_of(folder, texts):
    """What Hugging Face's own pipeline says."""
    from transformers import pipeline

    answers = pipeline("text-classification", str(folder), top_k=None, device="cpu")(texts)
    return {
        one["label"]: [{o["label"]: o["score"] for o in row}[one["label"]] for row in answers] for one in answers[0]
    }


def test_a_multi_label_classifier_keeps_its_probabilities(tiny, tmp_path):
    folder = tiny(labels=("toxic", "muslim", "threat", "spam", "neutral"), **MULTI)
    expected, model = sigmoids_of(folder, TEXTS), ghirbal.load(folder)
    model.save(tmp_path / "saved")
    for opened, error in ((model.exact(), 1e-5), (ghirbal.load(tmp_path / "saved"), 0.03)):
        found = opened.classify(TEXTS)
        assert list(found.categories) == ["toxic", "muslim", "threat", "spam"]
        for name, probabilities in found.categories.items():
            assert probabilities == pytest.approx(expected[name], abs=error)
        assert found.risks == pytest.approx(np.maximum(expected["toxic"], expected["threat"]), abs=error)
    assert len(ghirbal.explain(model, TEXTS[0], method="saliency").words) == 4


def test_topics_are_not_taken_for_harms(tiny):
    found = ghirbal.load(tiny(labels=("sport", "politics"), **MULTI)).classify(TEXTS)
    assert (list(found.categories), found.decisions) == (["sport", "politics"], None)


@pytest.mark.parametrize("kind", ["transformer", "ebert"])
def test_a_transformer_learns_each_category(kind, tiny, tmp_path):
    """Half of the spam is marked unknown, which must not count as no."""
    rng, rows = Random(0), np.arange(240)
    insult, spam = rows % 3 == 0, rows % 5 < 2
    words = [[*rng.choices(HARMLESS, k=5), *[INSULT] * int(insult[row]), *[SPAM] * int(spam[row])] for row in rows]
    categories = {"insult": insult * 1.0, "spam": np.where(spam & (rows % 2 == 0), np.nan, spam)}
    labels = np.where(insult, "harmful", "harmless").tolist()
    posts = ghirbal.Dataset([" ".join(rng.sample(own, len(own))) for own in words], labels, categories=categories)
    settings = {"epochs": 20, "patience": 20, "batch_size": 16, "learning_rate": 0.005, "max_tokens": 12}
    ghirbal.train(posts, kind, encoder=str(tiny()), defended=False, **settings).save(tmp_path / "model")
    model, calm = ghirbal.load(tmp_path / "model"), "يوم جميل قهوة بحر بيت"
    asked = [f"{calm} {INSULT}", f"{calm} {SPAM}", calm, f"{INSULT} {f'{calm} ' * 12} {SPAM}"]
    found = model.classify(asked)
    assert (found.categories["insult"] > 0.6).tolist() == [True, False, False, True]
    assert (found.categories["spam"] > 0.6).tolist() == [False, True, False, True]
    assert found.labels.tolist() == ["harmful", "harmless", "harmless", "harmful"]
    if kind == "transformer":
        model.estimator.export(tmp_path / "plain", model.task)
        exported = sigmoids_of(tmp_path / "plain", asked[:3])
        assert [np.argmax(exported[name]) for name in ("harmful", "insult", "spam")] == [0, 0, 1]
