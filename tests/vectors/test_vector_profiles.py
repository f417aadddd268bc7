import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.text import get_profile, normalize


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("شوف https://t.co/aaab1 و www.x.com/a", "شوف رابطويب و رابطويب"),
        ("@user_1: شكراً", "حسابشخصي : شكرا"),
        ("a@b.com", "a @ b . com"),
        ("سَكَرَ", "سكر"),
        ("سلااااام هههههه الله ممتاز", "سلام ه الله ممتاز"),
        ("عام2000 كورونا١٩ 3.5 1,000", "عام 2000 كورونا ١٩ 3.5 1,000"),
        ("حلو😂😂 😂🌸❤️❤️", "حلو 😂 🌸 ❤️"),
        ("👨‍👩‍👧👍🏽🇪🇬🇪🇬🇸🇦1️⃣", "👨‍👩‍👧 👍🏽 🇪🇬 🇸🇦 1️⃣"),
        ("  (نعم)،\t\nلا؟!!!! ...", "( نعم ) ، لا ؟ ! ."),
        ("درجة A+ في C++ it's a+b", "درجة A+ في C++ it's a + b"),
        ("#خليك_بالبيت", "# خليك_بالبيت"),
        ("", ""),
    ],
)
def test_arab2vec(raw, cleaned):
    assert normalize(raw, "arab2vec") == cleaned


def test_aravec():
    assert normalize("إلى مَدرســـة أحمد آه هههههه @a http://a.b", "aravec") == "الي مدرسه احمد اه هه"


PIECES = [*"اأةب ه1٢aw@_+.#\n😂َ\u200d\ufe0f\u20e3\ud800🇪", "http://a", "www.", "@a"]


@pytest.mark.parametrize("name", ["arab2vec", "aravec"])
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4))
def test_a_batch_and_an_alignment_agree_with_single_texts(name, texts):
    profile = get_profile(name)
    for text, cleaned in zip(texts, profile(texts), strict=True):
        aligned = profile.align(text)
        assert cleaned == aligned.text == " ".join(cleaned.split())
        assert all(0 <= start < end <= len(text) for start, end in aligned.spans)


def test_a_word_points_back_to_its_disguised_source():
    raw = "يا سَلااااام!"
    aligned = get_profile("arab2vec").align(raw)
    assert raw[slice(*aligned.source_of(3, 7))] == "سَلااااام"


@pytest.mark.parametrize("profile", ["arab2vec", "aravec"])
def test_decomposed_letters_give_the_same_words(profile):
    text = "أَنا مسؤول عن إجابة سائل آخر"
    assert normalize(unicodedata.normalize("NFD", text), profile) == normalize(text, profile)
