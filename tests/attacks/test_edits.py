import re
import unicodedata
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

import ghirbal
from ghirbal import InputError, normalize
from ghirbal.attacks import KINDS, READABLE, Draft, apply_edits, disguise, disguise_word, to_arabizi, to_dotless
from ghirbal.disguises.editor import Editor, drafted
from ghirbal.disguises.kinds import COSMETIC, kinds_of

POST = "أَنْتَ يا غبي، يا حمار قذر stupid @user_1 https://t.co/abc 😀 مدرسة"
texts = st.text("احمرغبيهةَـ \u200c.@#😀abc7", max_size=25)


def spellings(text, *kinds, guard=False, base=None):
    editor, base = Editor(text, guard), base or Draft(text)
    moves = [(word, (edit,)) for word in range(len(editor.words)) for edit in editor.options(word, kinds)]
    return {(draft := drafted(base, move)).text: draft for move in editor.allowed(base, moves)}


@pytest.mark.parametrize(
    ("kind", "word", "disguised"),
    [
        ("diacritics", "غبي", "غَبي"),
        ("visual", "غبي", "عبي"),
        ("visual", "مدرسة", "مدرسه"),
        ("phonetic", "قذر", "گذر"),
        ("phonetic", "شلونك", "شلونج"),
        ("tatweel", "غبي", "غـبي"),
        ("elongation", "غبي", "غبيي"),
        ("invisible", "غبي", "غ\u200cبي"),
        ("presentation", "غبي", "ﻏبي"),
        ("presentation", "حمار", "حماﺭ"),
        ("lookalikes", "كلب", "کلب"),
        ("dotless", "غبي", "غٮي"),
        ("split", "غبي", "غ.بي"),
        ("join", "يا غبي", "ياغبي"),
        ("digits", "حمار", "7مار"),
        ("digits", "حمار", "حmار"),
        ("misspelling", "أحمق", "احمق"),
        ("keyboard", "حمار", "حمتر"),
        ("drop", "حمار", "حمر"),
        ("swap", "حمار", "حامر"),
        ("homoglyphs", "idiot", "idiоt"),
        ("scrambled", "حمار", "رامح"),
    ],
)
def test_each_kind_writes_what_people_write(kind, word, disguised):
    assert disguised in spellings(word, kind)


def test_visual_swaps_depend_on_the_place_in_the_word():
    assert set(spellings("هني", "visual")) == {"هبي", "هتي", "هثي", "هيي", "هنى"}
    assert set(spellings("من", "visual")) == set()


@pytest.mark.parametrize("kind", [*READABLE, *kinds_of("unseen"), "arbitrary"])
def test_an_edit_changes_one_character_and_spares_links_and_mentions(kind):
    found = spellings(POST, kind)
    assert found
    for text in found:
        assert OSA.distance(POST, text) == 1
        assert " @user_1 https://t.co/abc 😀 " in text


@pytest.mark.parametrize("kind", sorted(COSMETIC))
def test_cosmetic_edits_keep_the_letters(kind):
    assert set(normalize(list(spellings(POST, kind)))) == {normalize(POST)}


def test_held_out_edits_are_none_of_the_known_ones():
    text = "ابتثجحخدذرزسشصضطظعغفقكلمنهوي abcdefghijklmnopqrstuvwxyz"
    assert spellings(text, *kinds_of("unseen")).keys().isdisjoint(spellings(text, *READABLE))


def test_the_defence_never_reads_the_held_out_tables():
    source = Path(ghirbal.__file__).parent
    pattern = re.compile(r"disguises\.held_out|disguises import .*held_out")
    readers = [path.name for path in source.rglob("*.py") if pattern.search(path.read_text(encoding="utf-8"))]
    assert readers == ["kinds.py"]


@pytest.mark.parametrize(
    ("text", "kind", "other"),
    [
        ("حمار", "visual", "خمار"),
        ("غبي", "visual", "غني"),
        ("غَبي", "visual", "غَني"),
        ("كلب", "phonetic", "قلب"),
        ("مادام", "split", "ما دام"),
        ("مع لم", "join", "معلم"),
    ],
)
def test_the_guard_refuses_other_common_words(text, kind, other):
    assert other in spellings(text, kind)
    assert other not in spellings(text, kind, guard=True)


def test_the_guard_allows_other_spellings_of_the_same_word():
    assert "مدرسه" in spellings("مدرسة", "visual", guard=True)
    assert "غ بي" in spellings("غبي", "split", guard=True)


def test_the_guard_judges_all_the_edits_to_a_word_together():
    split = spellings("حمار", "split", guard=True)["ح.مار"]
    assert "خ.مار" in spellings("حمار", "visual", base=split)
    assert "خ.مار" not in spellings("حمار", "visual", guard=True, base=split)


def test_a_word_loses_at_most_one_letter():
    dropped = spellings("الحقير", "drop")["الحقر"]
    assert not spellings("الحقير", "drop", "swap", "keyboard", base=dropped)


@given(texts, st.randoms(use_true_random=False))
def test_edits_made_one_by_one_equal_edits_made_at_once(text, rng):
    editor, draft = Editor(text), Draft(text)
    for word in rng.choices(range(len(editor.words)), k=6) if editor.words else ():
        edit = editor.random_edit(word, list(KINDS), rng)
        for move in editor.allowed(draft, [(word, (edit,))] if edit else []):
            draft = drafted(draft, move)
    assert draft.text == apply_edits(text, draft.edits)


def test_dotless_script():
    assert to_dotless("أنت غبي فين قلق @a https://t.co") == "اٮٮ عٮى ڡٮں ڡلٯ @a https://t.co"


def test_arabizi_is_latin_and_varied():
    written = {to_arabizi("يا حمار", Random(seed)) for seed in range(40)}
    assert "ya 7mar" in written
    assert len(written) > 5
    every_letter = to_arabizi("أَنْتَ إلى آخر سؤال شيء بئر گچپڤ ثذضظطغقة ﻻ کی", Random(0))
    assert not any("ARABIC" in unicodedata.name(character) for character in every_letter)


def test_disguise_edits_the_share_of_words_asked_for():
    text = " ".join(["المستشفى"] * 20)
    changed = [word != "المستشفى" for word in disguise(text, Random(1), ["visual", "digits"], 0.25).split()]
    assert sum(changed) == 5
    assert disguise(text, Random(1), share=0) == text
    assert disguise(text, Random(2)) == disguise(text, Random(2))
    with pytest.raises(InputError, match="visual"):
        disguise(text, Random(0), ["nonsense"])


@given(texts, st.randoms(use_true_random=False))
def test_cosmetic_disguises_of_any_text_keep_its_length_in_letters(text, rng):
    def letters(text):
        return [letter for letter in text if letter.isalpha() and letter != "ـ"]

    assert len(letters(disguise(text, rng, sorted(COSMETIC), 1))) == len(letters(text))


@pytest.mark.parametrize(
    ("style", "pattern"),
    [("spaced", r"ح(\W|_)م\1ا\1ر"), ("stretched", "حما{3,}ر"), ("digits", "7مار"), ("misspelt", r"\w{3,4}")],
)
def test_a_word_disguised_the_way_people_do_it(style, pattern):
    for seed in range(20):
        written = disguise_word("حمار", Random(seed), style)
        assert re.fullmatch(pattern, written)
        assert written not in ("حمار", "خمار")
