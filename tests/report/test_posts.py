from html.parser import HTMLParser

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.evaluation.wording import percent
from ghirbal.report.parts.plots import COLOURS, Line, line_plot
from ghirbal.report.parts.posts import direction, edited_post, post


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def marked(html, tag="mark"):
    return regex.findall(f"<{tag}>(.*?)</{tag}>", str(html))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @some_user: يا غبي URL", "rtl"),
        ("\u200eيا غبي", "rtl"),
        ("\u200fya 7mar", "ltr"),
        ("the word غربال means a sieve in Arabic", "ltr"),
        ("123 😀", "ltr"),
    ],
)
def test_direction_follows_the_words(text, expected):
    assert direction(text) == expected


@given(
    st.lists(st.sampled_from([*"<>&\"' \nغبa@", "<script>", "</p>", "&lt;", "{{7*7}}", "{}", "http://"])).map("".join)
)
def test_a_post_stays_text(text):
    assert Parsed(post(text)).text == text
    assert Parsed(edited_post("حقير", text)).text.split() == ["حقير", *text.split()]
    assert Parsed(post(text) + edited_post("حقير", text)).tags <= {"p", "del", "mark", "bdi"}


def test_whole_words_are_marked_so_that_letters_stay_joined():
    edited = edited_post("انت غبي جدا يا حمار", "انت عبي جدا يا ح م ا ر")
    assert marked(edited, "del") == ["غبي", "حمار"]
    assert marked(edited) == ["عبي", "ح م ا ر"]


def test_invisible_edits_are_named_after_their_word():
    edited = edited_post("يا غبي", "يا غ\u200bب\u200bي")
    assert marked(edited) == ['غ\u200bب\u200bي<span class="unseen">ZWSP×2</span>']


def test_controls_are_named_and_cannot_act():
    text = Parsed(post("يا \u202eغبي\u2069 \x00 \ud800")).text
    assert text == "يا غبيU+202EU+2069 U+0000 U+D800"


def test_emoji_are_left_whole():
    assert Parsed(post("👨‍👩‍👧 ❤️ 1️⃣")).text == "👨‍👩‍👧 ❤️ 1️⃣"


def test_a_long_post_is_cut_around_its_edit():
    filler = "كلام " * 100_000
    edited = edited_post(f"{filler}غبي {filler}", f"{filler}عبي {filler}")
    assert marked(edited) == ["عبي"]
    assert len(edited) < 1000


def test_every_edit_of_a_long_post_is_shown_and_no_other_word_is_marked():
    original = " ".join(f"كلمة{number}" for number in range(120))
    edited = regex.sub(r"كلمة(0|40|80|119)\b", r"ك لمة\1", original)
    assert len(original) > 830
    assert marked(edited_post(original, edited)) == [f"ك لمة{number}" for number in (0, 40, 80, 119)]
    assert marked(edited_post(original, edited), "del") == [f"كلمة{number}" for number in (0, 40, 80, 119)]


def test_added_text_marks_no_written_word_and_edits_left_out_are_counted():
    assert marked(edited_post("يا غبي", "يا غبي صباح الخير"), "del") == []
    assert "and 60 more edits" in edited_post("يا غبي " * 100, "يا عبي " * 100)


def test_line_breaks_are_kept_unless_they_would_fill_the_screen():
    assert "pre-wrap" in post("يا\r\nغبي\r\n" * 2)
    assert "pre-wrap" not in post("يا" + "\n" * 200 + "غبي")


def test_plot_labels_stay_text_for_the_browser_to_shape():
    svg = line_plot("", [Line("a", [0, 1], [0, 1], COLOURS[0])], "مسيء", "$x^$ <b> 😀").svg
    assert "مسيء" in Parsed(svg).text
    assert "$x^$ <b> 😀" in Parsed(svg).text


def test_rounding_never_claims_all_or_none():
    assert [percent(share, 0) for share in (0, 0.001, 0.5, 0.999, 1, None)] == ["0%", "<1%", "50%", ">99%", "100%", "–"]
