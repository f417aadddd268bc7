"""Posts that break similar tools, through every part that reads words."""

import numpy as np
import pytest
from word_lists import Flags

import ghirbal
from ghirbal import InputError
from ghirbal.attacks import Draft, Edit
from ghirbal.explainers import explain_many

INSULTS = [">>>>>>>> انت غبي", "انت\nغبي", "انت\r\nغبي\u2028جدا", "يا غبي", "كلامك لا يعجبني يا غبي"]


@pytest.mark.parametrize("method", ["shap", "lime", "occlusion"])
@pytest.mark.parametrize("text", INSULTS)
def test_the_weight_lands_on_the_insult(text, method):
    explanation = ghirbal.explain(Flags("غبي", prepare=str.split), text, method=method)
    start, end = explanation.spans[np.argmax(explanation.weights)]
    assert text[start:end] == "غبي"


@pytest.mark.parametrize("attack", ["adaptive", "visual", "deepwordbug", "textbugger"])
@pytest.mark.parametrize("text", INSULTS)
def test_an_attack_edits_the_insult_and_nothing_around_it(text, attack):
    (example,) = ghirbal.audit(Flags("غبي", prepare=str.split), [(text, "offensive")], attack).examples
    before, after = text.split("غبي")
    assert example.outcome == "fooled"
    assert example.adversarial.startswith(before.rstrip()) and example.adversarial.endswith(after.lstrip())


def test_a_word_that_is_part_of_the_word_before_it_keeps_its_own_place():
    text, model = "كلامك لا يعجبني", Flags("لا", prepare=str.split)
    explanation = ghirbal.explain(model, text)
    assert tuple(explanation.spans[np.argmax(explanation.weights)]) == (6, 8)
    (example,) = ghirbal.audit(model, [(text, "offensive")], "diacritics").examples
    assert example.adversarial.startswith("كلامك ل")
    assert example.outcome == "fooled"


def test_edits_after_a_word_replaced_by_two_stay_in_place():
    text = "لكن انت غبي"
    draft = Draft(text).plus(Edit(0, 3, "غير أن")).plus(Edit(8, 9, "ع"))
    assert draft.text == "غير أن انت عبي"


@pytest.mark.parametrize("attack", ["adaptive", "exhaustive", "deepwordbug", "textbugger", "advchar-best", "padding"])
def test_three_queries_on_ten_words(attack):
    text, model = "هذا كلام طويل من عشر كلمات وفي آخره يا غبي", Flags("غبي", prepare=str.split)
    (example,) = ghirbal.audit(model, [(text, "offensive")], attack, queries=3).examples
    assert example.queries <= 3
    assert example.outcome in ("fooled", "out_of_budget")
    assert example.fooled == (example.adversarial is not None and "غبي" not in example.adversarial.split())


def test_a_date_passes_the_segmenter_whole():
    assert ghirbal.segment("وبكتابنا 3/4/2024 و٣/٤/٢٠٢٤").split()[:2] == ["و+ب+كتاب+نا", "3/4/2024"]
    assert "٣/٤/٢٠٢٤" in ghirbal.segment("في ٣/٤/٢٠٢٤")


def test_one_string_for_a_list_is_refused_and_never_read_letter_by_letter(defended):
    calls = [defended.predict, defended.predict_proba, defended.decide, lambda text: explain_many(defended, text)]
    for call in calls:
        with pytest.raises(InputError, match="one string"):
            list(call("انت غبي"))


def test_one_name_stands_for_a_list_of_names(sample_parts):
    posts = sample_parts[0].take(range(80))
    model = ghirbal.train(posts, defended=False, harmful="offensive")
    assert model.harmful_ == ["offensive"]
    assert ghirbal.evaluate(model, posts, harmful="offensive").detection is not None
    assert {example.attack for example in ghirbal.audit(model, posts.take([0]), "visual").examples} == {"visual"}
    injected = ghirbal.harden(model, posts, inject="visual")
    np.testing.assert_array_equal(
        injected.estimator.weights_, ghirbal.harden(model, posts, inject=["visual"]).estimator.weights_
    )
