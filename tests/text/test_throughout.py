"""Posts whose dots are all moved, or whose letters are all swapped for like sounds."""

from random import Random

import numpy as np
import pytest

from ghirbal import normalize, read, restore
from ghirbal.attacks import KINDS
from ghirbal.text import get_profile
from ghirbal.text.packed import pack
from ghirbal.text.restoration.step import Restore

POSTS = [
    "صباح الخير يا جماعة عندي سؤال عن موعد الامتحان",
    "انت شخص غبي وحقير ولا تستحق الاحترام",
    "المطعم جميل جدا والخدمة ممتازة انصح الجميع بزيارته",
    "قررت الحكومة تخفيض اسعار الوقود في الشهر القادم",
]


def swapped(text, kind, seed=0):
    rng, words = Random(seed), []
    for word in text.split():
        edits = list(KINDS[kind].propose(word))
        letters = {start: letter for start, _, letter in rng.sample(edits, len(edits))}
        words.append("".join(letters.get(at, letter) for at, letter in enumerate(word)))
    return " ".join(words)


def share_recovered(posts, kind):
    found = normalize([swapped(post, kind, seed) for seed, post in enumerate(posts)], "defended")
    pairs = zip(normalize(posts, "defended"), found, strict=True)
    return np.mean([word in text.split() for post, text in pairs for word in post.split()])


@pytest.mark.parametrize("kind", ["visual", "phonetic"])
def test_most_words_come_back(kind):
    assert share_recovered(POSTS * 5, kind) > 0.9


@pytest.mark.parametrize("kind", ["visual", "phonetic"])
def test_most_words_of_real_posts_come_back(kind, shared):
    assert share_recovered(read(shared / "data/tasks/arsas/train.csv").texts[:300], kind) > 0.88


def test_a_valid_word_is_doubted_only_in_a_disguised_post():
    assert restore("لبست خمار امها في الصباح") == "لبست خمار امها في الصباح"
    assert restore("اتب خمار وعتي ولا نقهم كلام الثاش").split()[1] == "حمار"


def test_neighbours_choose_between_readings():
    assert restore("السعت الغزتي نعبس قي طزوق ضغته").split()[1] == "العربي"
    assert restore("ضناخ الجنز غلى الخمنغ").split()[:2] == ["صباح", "الخير"]


@pytest.mark.parametrize(
    "text",
    [
        "من امروز خیلی خسته هستم چون دیشب نخوابیدم",
        "آپ کیسے ہیں میں ٹھیک ہوں شکریہ",
        "زرت تبليسي وباتومي وكوتايسي في الصيف",
        "واش نتا مزيان دابا بغيت نمشي للدار",
    ],
)
def test_names_dialects_and_other_languages_are_no_disguise(text):
    found = Restore().unswapped(pack([normalize(text), "ضناخ الجنز غلي الخمنغ"])).texts()
    assert found == [normalize(text), "صباح الخير علي الجميع"]


def test_the_reading_is_a_guess(defended):
    posts = [swapped("يا غبي يا حقير يا حمار يا خنزير يا تافه", "visual", seed) for seed in range(10)]
    assert get_profile("defended").certain()(posts) == normalize(posts)
    assert set(defended.decide(posts)) == {"review"}


def test_each_word_keeps_its_place():
    aligned = get_profile("defended").align("ضَناخ  الجنز غلى الخمنغ")
    start = aligned.text.index("الخير")
    assert aligned.source_of(start, start + 5) == (7, 12)
