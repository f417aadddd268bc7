from random import Random

import numpy as np
import pytest
from rapidfuzz.distance import OSA

from ghirbal import normalize
from ghirbal.text.matching.known import ONE_SLIP, OWN, SAME_SHAPE, WITH_NEXT, Known
from ghirbal.text.matching.matcher import Matcher
from ghirbal.text.matching.search import DISGUISED, WRITTEN
from ghirbal.text.matching.words import cut
from ghirbal.text.packed import pack

ENTRIES = ["حمار", "غبي", "ابن الكلب", "قذارة", "شرموطة", "كلب", "خروف", "kalb"]
KNOWN = Known(normalize(["يا", "انت", "ابن", "كل", "خمار", "قلب", "كتاب", "مدرسة", "جدا"]))


def words_of(text):
    plain = normalize(text)
    return [plain[start:end] for start, end in cut(pack([plain])).spans]


def found(text, column, entries=ENTRIES):
    words = cut(pack([normalize(text)]))
    matches = Matcher(entries).find(words, KNOWN.ranks(words)[1])[:, column]
    return {entries[match["entry"]]: bool(match["certain"]) for match in matches[::-1] if match["entry"] >= 0}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@someone يا غبي!!😀😀", ["يا", "غبي", "😀", "😀"]),
        ("غبي123 xxحمارxx kalb123", ["غبي", "123", "xx", "حمار", "xx", "kalb", "123"]),
        ("7مار 9a77ba شر**طه ح*مار", ["7مار", "9a77ba", "شر**طه", "ح", "مار"]),
        ("", []),
    ],
)
def test_words_are_cut_at_seams_and_not_inside_disguises(text, words):
    assert words_of(text) == words


@pytest.mark.parametrize(
    ("text", "entry"),
    [("والحمار", "حمار"), ("بقذارتكم", "قذارة"), ("يا ابن الكلب", "ابن الكلب"), ("KALB", "kalb"), ("غبي1", "غبي")],
)
def test_an_entry_is_found_with_its_clitics(text, entry):
    assert found(text, WRITTEN)[entry]


@pytest.mark.parametrize(
    ("text", "entry", "certain"),
    [
        ("يا غ ب ي", "غبي", True),
        ("7مار", "حمار", True),
        ("ح😀مار", "حمار", True),
        ("خروٯات", "خروف", True),
        ("حماار", "حمار", True),
        ("جم.لر", "حمار", False),
        ("شر**طة", "شرموطة", False),
        ("ياحمارياوجه", "حمار", False),
        ("كل ب", "كلب", False),
    ],
)
def test_a_disguise_is_certain_only_with_no_innocent_reading(text, entry, certain):
    assert found(text, DISGUISED)[entry] == certain


@pytest.mark.parametrize("text", ["خمار", "يا قلب", "3-2", "انت كتاب جدا", "😀"])
def test_common_words_and_numbers_are_no_disguises(text):
    assert found(text, WRITTEN) == found(text, DISGUISED) == {}


def test_a_match_never_crosses_posts():
    words = cut(pack(["حم", "ار", "", "ابن", "الكلب"]))
    matches = Matcher(ENTRIES[:3]).find(words, np.ones(4, bool))
    assert (matches["entry"] < 0).all()


def test_every_word_one_edit_from_an_entry_is_found():
    """rapidfuzz is the oracle. The entries fill several blocks of the index."""
    rng, letters = Random(0), "بجدرسصطعفقلم"
    entries = sorted({"".join(rng.sample(letters, rng.randint(4, 8))) for _ in range(700)})
    words = []
    for entry in entries:
        at, new = rng.randrange(len(entry) - 1), rng.choice([one for one in letters if one not in entry])
        head, pair, tail = entry[:at], entry[at : at + 2], entry[at + 2 :]
        words.append(head + rng.choice([pair[0], pair[1], pair[::-1], new + pair, pair + new, new + pair[1]]) + tail)
    assert {OSA.distance(word, entry) for word, entry in zip(words, entries, strict=True)} == {1}
    matches = Matcher(entries).find(cut(pack(words)), np.ones(len(words), bool))[:, DISGUISED]
    assert (matches["entry"] >= 0).all()


def test_an_unknown_word_is_given_its_nearest_known_ones():
    ranks, doubtful = KNOWN.ranks(cut(pack(normalize(["كتاب كٮاٮ مدرة كت اب 12"]))))
    book, school = KNOWN.words.index("كتاب") + 1, KNOWN.words.index("مدرسه") + 1
    assert (ranks[0, OWN], ranks[1, SAME_SHAPE], ranks[2, ONE_SLIP], ranks[3, WITH_NEXT]) == (book, book, school, book)
    assert doubtful.tolist() == [False, True, True, True, True, False]
