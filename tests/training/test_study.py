"""The robustness paper's preparation, the skeleton profile, and training against a mix of attacks."""

from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from word_lists import Flags

import ghirbal
from ghirbal.attacks import disguise
from ghirbal.models import create
from ghirbal.text import get_profile, script
from ghirbal.text.skeleton import outline, readings_of
from ghirbal.training import adversarial
from ghirbal.training.leaks import with_leaks


def test_the_papers_preparation():
    text = "وبكتابنا، 12 hello 😀 #يا_غـبي! أَنْت ٣"
    assert ghirbal.normalize(text, "arabic-letters") == "وبكتابنا يا غبي أَنْت"
    assert ghirbal.normalize("RT وبكتابنا!", "arabic-letters+segmented") == "و+ ب+ كتاب +نا"
    with pytest.raises(ghirbal.InputError, match="segmented"):
        get_profile("arabic-letters+farasa")


@pytest.mark.parametrize(("method", "size"), [("up", max), ("down", min)])
def test_sampling_balances_the_training_part_only(method, size):
    texts = [f"كلمة{n} رقم{n * 7}" for n in range(100)]
    training = create("linear", defended=False).start(texts, ["a"] * 80 + ["b"] * 20)
    rows, held = training.split()
    drawn, _ = training.balanced(rows, method, seed=0)
    assert set(np.bincount(training.labels[drawn])) == {size(np.bincount(training.labels[rows]))}
    assert set(drawn) <= set(rows) and set(drawn).isdisjoint(held)


SKELETON = get_profile("skeleton")


@given(st.text(script.ARABIC_LETTERS + "بتني  ـَ\u200c3.", max_size=30), st.randoms())
def test_no_moved_dot_or_added_diacritic_changes_a_skeleton(text, rng):
    edited = text
    for kind in ("visual", "diacritics", "visual"):
        edited = disguise(edited, rng, kind, share=1, guard=False)
    assert SKELETON([edited]) == SKELETON([text]) == [SKELETON.align(text).text]


def test_a_skeleton_reads_dialect_spellings_as_one_word_and_keeps_others_apart():
    assert SKELETON(["الگذافي", "الئزافي", "القذافي hello"]) == ["القذافي", "القذافي", "القذافي hello"]
    readings = readings_of({"قلب": 9, "كلب": 5, "ورد": 1})
    assert [readings[outline(word)] for word in ("كلب", "چلب", "ورض")] == ["قلب", "قلب", "ورد"]


def test_hardening_with_the_skeleton_survives_saving_and_visual_search(undefended, sample_parts, tmp_path):
    train, test = sample_parts
    hardened = ghirbal.harden(undefended, train, profile="skeleton", rounds=0)
    hardened.save(tmp_path / "model")
    loaded = ghirbal.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(test.texts), hardened.predict_proba(test.texts))
    results = [ghirbal.audit(model, test, "visual", limit=30, guard=False) for model in (undefended, loaded)]
    before, after = (result.to_dict()["worst_case"] for result in results)
    assert before["fooled"] > 5 and after["fooled"] == 0 and after["attacked"] > 20


def test_a_suite_trains_without_its_held_out_attacks_and_uncapped_ones_stay_uncapped():
    names = {attack.name for attack in adversarial.training_attacks("standard-1", 50)}
    assert "adaptive" in names and names.isdisjoint({"unseen", "scrambled"})
    edits = [attack.edits for attack in adversarial.training_attacks(["paper-visual", "visual"], 50)]
    assert edits[0] > 1000 and edits[1] == 3


def test_a_paraphrase_that_strays_is_not_trained_on(monkeypatch, tmp_path):
    monkeypatch.setattr(adversarial, "best_similarity", lambda: "characters")
    post, near = "هذا الرجل الطويل صاحب البيت الكبير غبي", "هذا الرجل الطويل صاحب البيت الكبير بليد"
    (tmp_path / "rewrites.csv").write_text(f"text,paraphrase\n{post},{near}\nيا غبي,صباح الخير", "utf-8")
    texts = [post, "يا غبي", "غبي", "شكرا", "صباح", "مساء", "بيت", "كتاب"]
    training = create("linear", defended=False).start(texts, ["offensive"] * 3 + ["clean"] * 5)
    attacks = adversarial.training_attacks("paraphrase", 50, {"paraphrases": tmp_path / "rewrites.csv"})
    assert adversarial.adversarial_round(ghirbal.load(Flags("غبي")), training, attacks, 0).texts[8:] == [near]


def test_only_edits_that_get_past_the_profile_are_trained_on_and_validation_stays_clean(sample_parts):
    training = create("linear", defended=False).start(sample_parts[0].texts, sample_parts[0].labels)
    closed, open_ = (adversarial.training_attacks(names, 50) for names in (["visual", "diacritics"], "paper-phonetic"))
    assert with_leaks(training, SKELETON, closed, 0).texts == training.texts
    texts, (rows, held) = with_leaks(training, SKELETON, open_, 0).texts, training.split()
    changed = [row for row, text in enumerate(texts) if text != training.texts[row]]
    assert len(changed) > len(rows) / 2 and set(changed).isdisjoint(held)
    assert all(len(set(SKELETON([texts[row], training.texts[row]]))) == 2 for row in changed)


def test_a_transformer_hardens_against_a_mix_and_rereads_under_a_new_profile(monkeypatch, tiny, sample_parts):
    from ghirbal.estimators.transformer import schedule

    lessons, run = [], schedule.train
    monkeypatch.setattr(schedule, "train", lambda lesson, *rest: lessons.append(len(lesson.rows)) or run(lesson, *rest))
    train = ghirbal.Dataset(sample_parts[0].texts, ["ab"[label == "clean"] for label in sample_parts[0].labels])
    original = ghirbal.load(tiny(labels=("a", "b")), exact=True)
    monkeypatch.setattr(type(original.estimator), "attack_budget", original.estimator.attack_budget._replace(posts=24))
    options = {"masked_model": str(tiny(kind="AutoModelForMaskedLM")), "similarity": "characters"}
    mix = ["paper-phonetic", "conjunctions", "mlm"]
    hardened = ghirbal.harden(original, train, attacks=mix, attack_options=options, profile="skeleton", rounds=2)
    assert lessons[0] > 0.85 * len(train) > lessons[1] >= 256
    edited = [disguise(text, Random(0), "visual") for text in train.texts[:5]]
    assert np.array_equal(hardened.predict_proba(edited), hardened.predict_proba(train.texts[:5]))
    assert original.profile_.name == "none"
