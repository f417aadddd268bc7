"""Naming disguises and scripts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.disguises.kinds import KINDS
from ghirbal.text import get_profile, restore
from ghirbal.text.restoration.prices import OTHER_SCRIPTS
from ghirbal.text.restoration.step import Restore
from ghirbal.text.spotting import disguises_in
from ghirbal.text.writing_systems import main_scripts, usual_scripts


@pytest.mark.parametrize(
    ("written", "meant", "kinds"),
    [
        ("يا غ ب ي", "يا غبي", ["split"]),
        ("يا 7مار", "يا حمار", ["digits"]),
        ("ya 7mar", "يا حمار", ["arabizi"]),
        ("اٮٮ حمار", "انت حمار", ["dotless"]),
        ("يا خمار", "يا حمار", ["visual"]),
        ("يا حامر", "يا حمار", ["swap"]),
        ("انت متخف", "انت متخلف", ["drop"]),
        ("انتحمار", "انت حمار", ["join"]),
        ("يا حم😀ار", "يا حمار", ["emoji"]),
        ("you idi0t", "you idiot", ["homoglyphs"]),
        ("يا حمــار", "يا حمــار", ["tatweel"]),
        ("يا حم\u200bار", "يا حم\u200bار", ["invisible"]),
        ("يا کلب", "يا کلب", ["lookalikes"]),
        ("يا حمااااار", "يا حمااااار", ["elongation"]),
        ("شكراً هههههه www.site.example ﷺ", "شكراً هههههه www.site.example ﷺ", []),
    ],
)
def test_a_disguise_is_named(written, meant, kinds):
    assert disguises_in(written, meant) == kinds


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("يا حمـــار، really!", "يا حمار، really!"),
        ("إنه كبيييير John", "إنه كبير John"),
        ("يا حم\u200bار 👨\u200d👩\u200d👧", "يا حمار 👨\u200d👩\u200d👧"),
        ("يا کلب", "يا كلب"),
        ("ﺇﻧﻪ ﻓﻲ المدرســة", "إنه في المدرسة"),
        ("بِسْمِ اللهﷺ هههههه جمييييل", "بِسْمِ اللهﷺ هههههه جميل"),
    ],
)
def test_ornaments_leave_the_restored_text_and_the_rest_stays(written, shown):
    assert restore(written) == shown
    assert disguises_in(written, shown) == disguises_in(written, written)


@given(st.text("حمارغبي اٮ7a.ـ😀\u200b\ud800\0", max_size=20))
def test_every_name_is_a_kind_of_attack(text):
    assert set(disguises_in(text, restore(text))) <= set(KINDS)


def test_the_script_is_that_of_most_letters_outside_links_and_mentions():
    texts = ["@a_long_name https://site.example/path مرحبا", "hello يا friend", "你好", "123 😀", "", "ᚠᚢᚦ"]
    assert main_scripts(texts) == ["Arabic", "Latin", "Han", None, None, "Other"]
    assert usual_scripts(["مرحبا"] * 80 + ["hello"] * 18 + ["привет"] * 2) == ["Arabic", "Latin"]


def test_a_narrowed_profile_restores_everything_and_is_widened_once(monkeypatch):
    profile = get_profile("defended")
    narrowed = profile.with_step(profile.find(Restore).within(OTHER_SCRIPTS))
    assert restore("يا غ ب ي", narrowed) == "يا غبي"
    monkeypatch.delattr(Restore, "within")
    assert restore("يا ح م ا ر", narrowed) == "يا حمار"
