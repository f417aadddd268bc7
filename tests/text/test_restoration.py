from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal import normalize, read, restore
from ghirbal.text import Profile, get_profile, script
from ghirbal.text.packed import pack
from ghirbal.text.restoration.lexicon import Lexicon
from ghirbal.text.restoration.step import Restore


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("يا غ ب ي", "يا غبي"),
        ("أنت غ.ب.ي!", "أنت غبي!"),
        ("يا غ_ب_ي", "يا غبي"),
        (">>>>>>>> يا ح😂مار\nجدا", ">>>>>>>> يا حمار\nجدا"),
        ("يا 7مار", "يا حمار"),
        ("يا حmار", "يا حمار"),
        ("يا خنزبر", "يا خنزير"),
        ("يا غپي", "يا غبي"),
        ("يا ڂنزير", "يا خنزير"),
        ("هذا كلام ٮاڡه جدا", "هذا كلام تافه جدا"),
        ("صٮاح الحٮر ٮا حٮٮٮى", "صباح الخير يا حبيبي"),
        ("ya 7mar", "يا حمار"),
        ("howa ghabi ya hayawan", "هو غبي يا حيوان"),
        ("ذهبت الى المدر5ة", "ذهبت الى المدرسة"),
        ("you are an 1diot", "you are an idiot"),
        ("thе wоrld", "the world"),
    ],
)
def test_disguises_are_undone(disguised, plain):
    assert restore(disguised) == plain


LEFT_ALONE = [
    "لبست خمار أمها",
    "هو رجل غني جداً",
    "كلامك لا يعجبني",
    "شكرا يا John",
    "Mohamed Salah و Nabil Karim في DHL",
    "I can't believe it's a round trip to the club",
    "je suis très content, j'aime ça",
    "عندي 3ايام و 7 كتب في 3/4/2024",
    "اشتريت ايفونXR و ps4 و galaxy s10",
    "@k_a_l_b https://example.com/7mar",
    "это просто слово",
    "",
]


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_valid_words_names_and_other_languages_are_left_alone(text, defended):
    assert restore(text) == text
    assert restore(text, defended.profile_) == text


def test_few_clean_words_change(shared):
    texts = normalize(read(shared / "data/tasks/osact4/train.csv").texts)
    places, _ = Restore().changes(pack(texts))
    assert 0 < len(places) < 0.005 * sum(len(text.split()) for text in texts)


def test_the_users_own_words_are_learned():
    fitted = get_profile("defended").fit(["هذا زعبلوط كبير"] * 5)
    assert restore("يا ز ع ب ل و ط", fitted) == "يا زعبلوط" != restore("يا ز ع ب ل و ط")


def test_the_search_finds_the_cheapest_word():
    """Against brute force, for words that differ from what is seen by dots alone."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) + "مل" for letters in product("بتثن", "جحخ", "سش")]
    for _ in range(20):
        counts = dict(zip(words, rng.permutation(2 ** np.arange(len(words))).tolist(), strict=True))
        step = Restore(learned=Lexicon.of(counts, {}))
        assert Profile("x", (step,))(["ٮحسمل"]) == [max(counts, key=counts.get)]


def test_models_that_know_ordinary_spelling_get_it():
    assert normalize("ذهبت الي المدر5ه", "defended-spelled") == "ذهبت إلى المدرسة"


pieces = st.sampled_from([*script.ARABIC_LETTERS, *"     ..ٮڡ73akh'😂", "غبي", "يا ", "URL"])


@given(st.lists(st.lists(pieces | st.characters(), max_size=25).map("".join), max_size=4))
def test_a_post_is_restored_the_same_whatever_its_neighbours(texts):
    assert restore(texts) == [restore(text) for text in texts]


@pytest.mark.parametrize("piece", ["غ ", "ب.", "ٮ", "ab ", "7", "كلب", "😂"])
def test_long_odd_posts_are_read_to_their_end(piece, defended):
    text = piece * 3000 + " نعم، يا 7مار"
    assert restore(text).endswith("يا حمار")
    assert np.isfinite(defended.predict_proba([text])).all()
