import numpy as np
import pytest

import ghirbal

TEXTS = ["صباح الخير يا حمار", "بيت", "كتاب جميل جدا.", "hello بحر", "سلام 😀 قهوة", "يوم"]
ODD = ["", " ", "\ud83d", "\x00", "[SEP]", "ا" * 200, "كلمة " * 30]


def library_probabilities(folder, texts):
    """The oracle: transformers itself, one unpadded text at a time."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    module, tokenizer = (
        AutoModelForSequenceClassification.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )
    with torch.no_grad():
        return torch.cat([module(**tokenizer(text, return_tensors="pt")).logits for text in texts]).softmax(1).numpy()


def test_an_outside_classifier_scores_as_the_library_does(tiny, family):
    model, expected = ghirbal.load(tiny(family)), library_probabilities(tiny(family), TEXTS)
    assert np.ptp(expected[:, 1]) > 0.005
    assert model.exact().predict_proba(TEXTS) == pytest.approx(expected, abs=1e-5)
    assert model.predict_proba(TEXTS) == pytest.approx(expected, abs=0.06)


def test_a_score_does_not_depend_on_the_batch(tiny, family):
    exact = ghirbal.load(tiny(family)).exact()
    alone = np.concatenate([exact.predict_proba([text]) for text in TEXTS + ODD])
    assert exact.predict_proba(TEXTS + ODD) == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("converted", ["bert", "distilbert", "roberta", "xlm-roberta", "electra"])
def test_conversions_agree_with_float32(tiny, monkeypatch, converted):
    from ghirbal.estimators.transformer.fast.engine import Engine

    # Random logits are small, so the share that int8 adds to them is large.
    monkeypatch.setattr("ghirbal.estimators.transformer.fast.engine.MAX_ERROR", 0.3)
    model = ghirbal.load(tiny(converted))
    together = model.predict_proba(TEXTS + ODD)
    assert isinstance(model.estimator.network_.fast_logits, Engine)
    assert together == pytest.approx(model.exact().predict_proba(TEXTS + ODD), abs=0.06)
    assert together == pytest.approx(np.concatenate([model.predict_proba([text]) for text in TEXTS + ODD]), abs=1e-6)


def test_every_family_trains_saves_loads_exports_and_is_audited(tiny, trainer, posts, family, tmp_path):
    model = trainer(family=family, batch_size=60, epochs=1).fit(*posts)
    before = ghirbal.load(tiny(family)).estimator.network_.reference.embeddings.state_dict()
    assert any(
        (before[name] != after).any()
        for name, after in model.estimator.network_.reference.embeddings.state_dict().items()
    )
    model.save(tmp_path / "model")
    loaded = ghirbal.load(tmp_path / "model")
    assert loaded.predict_proba(TEXTS + ODD) == pytest.approx(model.predict_proba(TEXTS + ODD), abs=1e-6)
    loaded.estimator.export(tmp_path / "plain", loaded.task)
    exported = library_probabilities(tmp_path / "plain", TEXTS)
    assert model.policy_.probabilities(np.log(exported)) == pytest.approx(model.exact().predict_proba(TEXTS), abs=1e-4)
    audited = ghirbal.audit(loaded, ghirbal.Dataset(posts[0][:3], posts[1][:3]), "deepwordbug", queries=12)
    assert len(audited.examples) == 3
    for example in audited.examples:
        assert example.outcome != "fooled" or loaded.exact().predict([example.adversarial])[0] != example.label


def test_weights_cover_every_word_of_a_long_post(tiny, family):
    model, text = ghirbal.load(tiny(family)), "صباح حمار " * 40
    methods = [lambda: model.estimator.saliency(text, 1, model.task)]
    if family in ("canine", "fnet"):
        with pytest.raises(ghirbal.InputError, match="no attention"):
            model.estimator.attention_weights(text, model.task)
    else:
        methods.append(lambda: model.estimator.attention_weights(text, model.task))
    for spans, weights in (method() for method in methods):
        assert "".join(text[start:end] for start, end in spans).replace(" ", "") == text.replace(" ", "")
        assert len(weights) == len(spans)
        assert np.isfinite(weights).all()
        assert weights[-2:].any()


def test_a_gradient_weight_is_the_slope_of_the_log_odds(tiny):
    model, step = ghirbal.load(tiny()), 1e-2
    _, weights = model.estimator.saliency("صباح حمار بيت", 1, model.task)
    reference = model.estimator.network_.open_copy()
    window = reference.pieces.windows(["صباح حمار بيت"], searching=False)[0]
    row, odds = reference.embeddings.weight.data[window[0][2]], []
    for factor in (1 + step, (1 - step) / (1 + step)):
        row *= factor
        odds.append(np.diff(reference.logits(window)).item())
    assert weights[1] == pytest.approx((odds[0] - odds[1]) / (2 * step), rel=0.02, abs=1e-3)
