import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.text import Profile, tokenize
from ghirbal.text.normalizer import Normalize

NORMALIZE = Profile("first", (Normalize(emoji_joiners=False),))
PIECES = [*"حمار ab1*_`[\u202c\u202d\u202e", "**", "__", "<b>", "</b>", "<br>", "&#1581;", "&zwnj;", "](http://a.b)"]


@pytest.mark.parametrize(
    "raw",
    [
        "يا ح&zwnj;مار",
        "يا &#1581;م&#x627;ر",
        "يا<br/>ح<b>م</b>ار",
        'يا ح<span title="نص">م</span>ار',
        "يا ح<!-- x -->مار",
        "يا ح<x></x>مار",
        "يا [ح](https://example.com/a)مار",
        "يا ح**م**ار",
        "يا ح__م__ار",
        "**يا _حمار_**",
        "\u202dرامح اي\u202c",
        "يا \u202eحمار\u202c",
    ],
)
def test_what_a_site_renders_away_is_undone(raw):
    assert NORMALIZE([raw]) == ["يا حمار"]


@pytest.mark.parametrize(
    "raw",
    [
        "#يا_غبي_جدا @a_b_c",
        "5*3*2 < 40 > 1",
        "سطر<LF>اخر",
        "<حمار>",
        "A&B R&D;",
        "ح**ر ك**ب",
        "\u202d+966 55 123\u202c",
    ],
)
def test_ordinary_text_is_normalised_as_without_markup(raw):
    assert NORMALIZE([raw]) == Profile("plain", (Normalize(),))([raw])


def test_words_are_found_in_the_raw_text():
    raw = "<p>قال &#1610;ا [ح](http://a.b)مار **جدا**</p>"
    aligned = NORMALIZE.align(raw)
    found = [raw[slice(*aligned.source_of(token.start, token.end))] for token in tokenize(aligned.text)]
    assert found == ["قال", "&#1610;ا", "ح](http://a.b)مار", "جدا"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), max_size=4))
def test_both_paths_agree_and_places_run_forward(texts):
    for text, fast in zip(texts, NORMALIZE(texts), strict=True):
        aligned = NORMALIZE.align(text)
        starts, ends = aligned.spans.T
        assert (aligned.text, len(starts)) == (fast, len(fast))
        assert ((starts >= 0) & (starts < ends) & (ends <= len(text))).all()
        assert (starts[1:] >= starts[:-1]).all()
