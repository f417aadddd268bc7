import random

import pytest

from ghirbal.models import create
from ghirbal.text import Profile
from ghirbal.text.arabert import arabert_steps

PIECES = [*"ab.@/:<>&;#[]-_ 19٣۴ًـٰٔ\n\x1c😀\ufe0f\u200d٪", "http", "https://", "www", ".com", "<br />", "&amp;", "كلب"]


@pytest.fixture(scope="module", params=["bert-base-arabertv02", "bert-base-arabertv02-twitter"])
def agree(request):
    theirs = pytest.importorskip("arabert", reason="arabert pins old libraries; .ci/run installs it apart")
    preprocess = theirs.ArabertPreprocessor(request.param).preprocess
    ours = Profile("arabert", arabert_steps(emoji="twitter" in request.param))

    def check(texts):
        assert ours(texts) == [preprocess(text) for text in texts]

    return check


def test_real_posts_come_out_as_from_araberts_own_code(agree, shared):
    agree((shared / "data/as-published/ASTD-Tweets.txt").read_text(encoding="utf-8").splitlines()[::4])


def test_mixed_pieces_come_out_as_from_araberts_own_code(agree):
    draw = random.Random(1)
    agree(["".join(draw.choices(PIECES, k=draw.randint(1, 12))) for _ in range(3000)])


def test_the_same_characters_are_kept(agree):
    agree([f"ب{chr(code)}1" for code in (*range(0x3300), *range(0x1F000, 0x1FC00), *range(0xE0000, 0xE0080))])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<b>خبر</b> &quot;عاجل&quot;", 'خبر " عاجل "'),
        ("يوم ١٢/٥ بعد 3أيام", "يوم 12 - 5 بعد 3 أيام"),
        ("انظر aljazeera.net/news أو URL", "انظر [رابط] أو [رابط]"),
        ("چاي ☕ جميييل", "اي جمييل"),
    ],
)
def test_a_saved_profile_prepares_and_aligns_alike(tmp_path, text, expected):
    profile = Profile.load(tmp_path, Profile("arabert", arabert_steps()).save(tmp_path))
    assert profile([text]) == [expected] == [profile.align(text).text]


@pytest.mark.parametrize(("defended", "expected"), [(True, "< يا حمار > خبر"), (False, "خبر")])
def test_angle_brackets_hide_no_arabic_from_a_defended_model(sample_parts, defended, expected):
    pytest.importorskip("transformers")
    model = create("transformer", encoder="arabert", defended=defended)
    model.start(sample_parts[0].texts, sample_parts[0].labels)
    assert model.profile_(["<يا حمار> <b>خبر</b>"]) == [expected]
