import json
import os
import stat
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ghirbal
from ghirbal.text import Profile
from ghirbal.text.morphology.affixes import LONGEST_CHAIN, prefixes, suffixes
from ghirbal.text.morphology.farasa import Farasa
from ghirbal.text.morphology.frequencies import level, shipped_frequencies
from ghirbal.text.morphology.letters import hash_of
from ghirbal.text.morphology.segmenter import Segment
from ghirbal.text.restoration.counts import shipped_counts

TEXTS = st.text("والبكتنهيشمعحةىأـَّ ـ.+a1\u200dﻻگ\n\ud800", max_size=60)


@pytest.mark.parametrize(
    "segmented",
    ["و+ب+كتاب+نا", "والد", "ال+مدرس+ة", "س+يكتب+ون", "ما+ب+يحب+ش", "ح+يروح", "ه+يروح", "ع+ال+بيت", "ه+ال+بلد", "فيل"],
)
def test_splits_as_farasa_does(segmented):
    assert ghirbal.segment(segmented.replace("+", "")) == segmented


def test_the_article_gets_its_alef_back():
    assert ghirbal.segment(["للعلماء", "للغة", "لله"]) == ["ل+ال+علماء", "ل+ال+لغ+ة", "ل+الله"]


def test_marks_stay_with_their_letter_and_other_text_is_untouched():
    assert ghirbal.segment("hi, وَبِكِتَابِنَا!\n😀") == "hi, وَ+بِ+كِتَابِ+نَا!\n😀"
    assert ghirbal.segment("وبكتابنا للعلماء", spaced=True) == "و+ ب+ كتاب +نا ل+ ال+ علماء"


def test_a_word_too_long_to_be_one_stays_whole():
    assert ghirbal.segment("وال" + "كتب" * 5000) == "وال" + "كتب" * 5000


@given(st.lists(TEXTS, max_size=4), st.booleans())
def test_only_adds_characters_and_knows_where(texts, spaced):
    step = Segment(spaced)
    for text, segmented in zip(texts, ghirbal.segment(texts, spaced), strict=True):
        aligned = step.align(text)
        assert aligned.text == segmented == ghirbal.segment(text, spaced)
        # What is added belongs to the character that follows it.
        last = dict(zip(aligned.spans[:, 0].tolist(), aligned.text, strict=True))
        assert "".join(last.values()) == text
        assert set(segmented) - set(text) <= set("+ ال")


def test_every_chain_fits_the_kernels_tables():
    assert len(prefixes()) < 2**8
    assert len(suffixes()) < 2**12
    assert max(len(chain.written) for chain in prefixes() + suffixes()) <= LONGEST_CHAIN


def test_frequency_levels_follow_the_shipped_counts():
    counts = shipped_counts()
    for word in ("في", "كتاب", "مدرسه"):
        assert 2 ** (level(shipped_frequencies(), hash_of(word)) / 2) == pytest.approx(counts[word], rel=0.2)
    assert level(shipped_frequencies(), hash_of("ضظضظضظ")) == 0


def test_a_saved_step_carries_its_own_weights(tmp_path, monkeypatch):
    description = json.loads(json.dumps(Profile("p", (Segment(),)).save(tmp_path)))
    monkeypatch.setattr("ghirbal.text.morphology.segmenter.shipped_knowledge", None)
    assert Profile.load(tmp_path, description)(["وبكتابنا"]) == ["و+ب+كتاب+نا"]


@pytest.mark.parametrize(("name", "least"), [("egyptian", 0.85), ("levantine", 0.85)])
def test_dialect_accuracy(shared, name, least):
    lines = (shared / f"data/linguistic/segmented-{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]
    words, answers = zip(*(line.split("\t") for line in lines), strict=True)
    assert sum(map(str.__eq__, ghirbal.segment(words), answers, strict=True)) / len(words) > least


def test_news_accuracy(shared):
    answers = (shared / "data/linguistic/segmented-news-test.txt").read_text(encoding="utf-8").split()
    words = [word.replace("ل+ال+", "لل").replace("+", "") for word in answers]
    assert sum(map(str.__eq__, ghirbal.segment(words), answers, strict=True)) / len(words) > 0.96


def test_the_segmented_arabert_preset_keeps_its_markers_whole():
    pytest.importorskip("transformers")
    from ghirbal.estimators.transformer.presets import profile_of

    prepared = profile_of("arabert-segmented")(["والكتاب a@b @user http://a.b كتابنا"])
    assert prepared == ["و+ ال+ كتاب [بريد] [مستخدم] [رابط] كتاب +نا"]


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    """Stands in for Java and the jar: it answers from a table, and leaves out the words that it lacks."""
    answers = {"وبكتابنا": "و+ب+كتاب+نا", "الدم": "ال+دم", "والد": "والد"}
    java = tmp_path / "java"
    java.write_text(
        f"#!{sys.executable}\nimport sys\nwords = open(sys.argv[-3], encoding='utf-8').read().split()\n"
        f"open(sys.argv[-1], 'w', encoding='utf-8').write('\\n'.join({answers!a}.get(w, '') for w in words))\n"
    )
    java.chmod(stat.S_IRWXU)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("FARASA_JAR", str(java))


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for Java is a script")
def test_farasa_as_a_step(fake_java):
    profile = Profile("farasa", (Farasa(spaced=True),))
    assert profile(["وبكتابنا, والد ok الدم", ""]) == ["و+ ب+ كتاب +نا, والد ok ال+ دم", ""]
    assert profile.align("والد وبكتابنا").source_of(8, 10) == (5, 13)
    with pytest.raises(ghirbal.InputError, match="0 of 1 words"):
        profile(["مجهول"])


def test_farasa_without_its_jar_says_what_to_set(monkeypatch):
    monkeypatch.delenv("FARASA_JAR", raising=False)
    with pytest.raises(ghirbal.InputError, match="FARASA_JAR"):
        Profile("farasa", (Farasa(),))(["كتاب"])
