import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal import InputError, normalize, tokenize
from ghirbal.text import Profile, get_profile, script
from ghirbal.text.steps import Substitute

PIECES = [
    *script.ARABIC_LETTERS,
    *script.DIACRITICS,
    *script.INVISIBLE,
    *"ـ  \n#_@.:/wh1٢aAﷺﻻک😂❤️⃣👨",
    "http://",
    "www.",
]
posts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("ﻏﺒﻲ", "غبي"),
        ("کلب غبی", "كلب غبي"),
        ("غ\u200cبي", "غبي"),
        ("أَنْتَ غَبِيٌّ", "انت غبي"),
        ("غـــبـي", "غبي"),
        ("#يا_غبي", "يا غبي"),
        ("👨‍👩‍👧 ❤️ 1️⃣", "👨‍👩‍👧 ❤️ 1️⃣"),
        ("١٢٣ ۴۵۶ 1000", "123 456 1000"),
        ("گال چان پاپا ڤيديو", "گال چان پاپا ڤيديو"),
        ("إلى مدرسة", "الي مدرسه"),
        ("حمااااار الله ههههه goooood", "حمار الله هه good"),
        ("@some_one: https://t.co/a?b=1 www.a.org a@b.com", "@USER: URL URL a@b.com"),
        ("https://x.com/غبي", "URLغبي"),
        ("\u202bسطر\r\n\tآخر\u202c ", "سطر اخر"),
        ("नमस्ते 你好", "नमस्ते 你好"),
        ("", ""),
    ],
)
def test_examples(raw, expected):
    assert normalize(raw) == expected


@given(posts)
def test_idempotent(text):
    assert normalize(normalize(text)) == normalize(text)


@given(st.lists(posts, max_size=5))
def test_a_list_gives_what_each_text_gives_alone(texts):
    assert normalize(texts) == [normalize(text) for text in texts]


@given(st.lists(st.text(script.ARABIC_LETTERS + "abc", min_size=1, max_size=6) | st.sampled_from("😂🖕"), max_size=8))
def test_no_word_or_emoji_is_deleted(words):
    assert len(normalize(" ".join(words)).split()) == len(words)


def test_presentation_forms_agree_with_unicode():
    for code in range(0xFE80, 0xFEFD):
        assert normalize(chr(code)) == normalize(unicodedata.normalize("NFKC", chr(code)))


@pytest.mark.parametrize("name", ["none", "default", "defended", "defended-spelled"])
@given(text=posts)
def test_alignment_matches_the_fast_path_and_runs_forward(name, text):
    aligned = get_profile(name).align(text)
    assert aligned.text == normalize(text, name)
    starts, ends = aligned.spans.T
    assert len(starts) == len(aligned.text)
    assert ((starts >= 0) & (starts < ends) & (ends <= len(text))).all()
    assert (starts[1:] >= starts[:-1]).all()


def test_alignment_finds_a_word_through_several_steps():
    raw = "قال: أَنْتَ غ ب ي!"
    aligned = get_profile("defended").then(Profile("x", (Substitute("قال", "يقول"),))).align(raw)
    places = [aligned.source_of(token.start, token.end) for token in tokenize(aligned.text)]
    assert [raw[start:end] for start, end in places] == ["قال", "أَنْتَ", "غ ب ي"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("أَنْتَ غَبِيٌّ!", ["أَنْتَ", "غَبِيٌّ"]),
        ("غ\u200cبـي،جدا", ["غ\u200cبـي", "جدا"]),
        ("يا👨‍👩‍👧👍🏽🇪🇬", ["يا", "👨‍👩‍👧", "👍🏽", "🇪🇬"]),
        ("#يا_غبي @a_b don't", ["يا", "غبي", "@a_b", "don't"]),
        ("ـــ ...", []),
    ],
)
def test_tokens(text, words):
    assert [token.text for token in tokenize(text)] == words


@given(posts)
def test_tokens_are_slices_of_the_raw_text_in_order(text):
    done = 0
    for token in tokenize(text):
        assert done <= token.start < token.end
        assert text[token.start : token.end] == token.text
        done = token.end


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="number 2 is None"):
        normalize(["a", None])
    with pytest.raises(InputError, match="limit"):
        normalize("ا" * 1_000_001)
    with pytest.raises(InputError, match="default"):
        normalize("a", "defualt")
