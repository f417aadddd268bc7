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
        ("Ya Ghabi", "يا غبي"),
        ("ya 9a7ba", "يا قحبة"),
        ("ya 9a7eb", "يا صاحب"),
        ("ya 9a7bi", "يا صاحبي"),
        ("يا شر**طة", "يا شرموطه"),
        ("يا ح**ر", "يا حمار"),
        ("يا 7 م ا ر", "يا حمار"),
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
    "ب 5 ريال، أو 7 د.ك، أو 5ر.س",
    "و7معلمين",
    "H2O و h2o",
    "KLB-7MAR-2024",
    "راسلني على 7mar@example.com",
    "شكرا يا Nick",
    "انتهت 3-2 يوم 3/5 الساعة 9ص",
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
    fitted = get_profile("defended").fit([f"هذا زعبلوط رقم {number}" for number in range(5)])
    assert restore("يا ز ع ب ل و ط", fitted) == "يا زعبلوط" != restore("يا ز ع ب ل و ط")


@pytest.mark.parametrize("name", ["defended", "skeleton"])
def test_a_private_word_is_kept_only_from_several_distinct_posts(name):
    posts = ["كلمة السر شخبوطين"] * 9 + [f"هذا زعبلوط رقم {n}، راسله على qzxwv@mail.example" for n in range(3)]
    step = get_profile(name).fit(posts).steps[name == "defended"]
    kept = set(step.lexicon.entries().words.texts() if name == "defended" else step.weights)
    assert kept & {"زعبلوط", "شخبوطين", "qzxwv"} == {"زعبلوط"}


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
def test_long_odd_posts_are_read_to_their_end_or_handed_over(piece, defended):
    found = defended.classify([piece * 3000 + " نعم، يا 7مار"], readings=True)
    assert found.readings[0].endswith("يا حمار") or found.decisions[0] != "allow"
    assert np.isfinite(found.probabilities).all()


@pytest.mark.parametrize("signs", ["##", "...", "…", "--", "__", "?!", "........", "*****", "😂😂", "#@"])
def test_any_run_of_signs_may_hide_a_rude_word(signs):
    written = f"يا ح{signs}ر"
    assert normalize(written, "defended") == "يا حمار"
    assert "حمار" not in get_profile("defended").certain()([written])[0] or signs == "#@"


@pytest.mark.parametrize("text", ["لا...لا", "شكرا...يا اخي", "الحمد لله...و بس", "كل...شي", "مبروك!!!لك", "فوز# لك"])
def test_punctuation_between_words_hides_nothing(text):
    assert restore(text) == text
