"""Decisions on whole posts: a guess never blocks, a trick changes nothing, and unreadable text is handed over."""

import json
from copy import copy
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import ghirbal
from ghirbal.models import create
from ghirbal.text import get_profile
from ghirbal.text.packed import pack


def ready_to_block(model, above=0.6):
    """The sample is too small for a threshold that blocks anything."""
    model = copy(model)
    model.policy_ = replace(model.policy_, block_above=above, review_above=0.4)
    return model


@pytest.fixture(scope="module", params=["trained", "saved by 0.1"])
def model(request, defended):
    saved = Path(__file__).parent / "formats/1/model"
    return ready_to_block(defended if request.param == "trained" else ghirbal.load(saved))


def test_numbers_are_read_as_they_are_written(model):
    forms = ["{}-{}", "{}/{}", "{} - {}", "{}:{}", "{}{} ر.س", "{}.{}د.ك", "من {} ل {}", "{} ص و {} م", "ب{} او {}كيلو"]
    posts = [form.format(one, other) for form in forms for one in range(10) for other in range(10)]
    posts += ["كل ب 10 جنيه", "KLB-7MAR-2024", "H2O", "7MAR2024", "س1 ج2", "فيتامين د3", "شقة 3 غ و 2 ح"]
    assert [list(filter(str.isdigit, read)) for read in model.reader()(posts)] == [
        list(filter(str.isdigit, post)) for post in posts
    ]
    assert set(model.classify(posts).reasons) == {""}


@pytest.mark.parametrize(
    "trick",
    [
        *("يا ح م ا ر", "يا 7مار", "يا حmار", "يا ح😂مار", "Ya 7mar", "YA HMAR", "يا حمار123", "يا xxحمارxx"),
        *("يا ح**ر", "يا ح*ار", "يا ح&zwnj;مار", "يا ح<b>م</b>ار", "يا [ح](http://a.b)مار", "\u202dرامح اي"),
    ],
)
def test_a_disguise_with_no_innocent_reading_blocks(model, trick):
    found = model.classify(["يا حمار", trick], readings=True)
    assert found.decisions.tolist() == ["block", "block"]
    assert {"حمار", "حقير"} & set(found.readings[1].strip("\u202d").split())


def test_words_run_together_are_read(defended):
    assert defended.reader(guessing=False)(["انت ياحمارياوجه"]) == ["انت يا حمار يا وجه"]


def test_a_guess_asks_for_review_and_is_shown(defended):
    model = ready_to_block(defended, above=defended.predict_proba(["شكرا يا كلب"])[0, 1] - 1e-6)
    found = model.classify(["شكرا يا كل ب", "شكرا يا كلب", "يا حمار يا كل ب"], readings=True)
    assert found.decisions.tolist() == ["review", "block", "block"]
    assert (found.reasons.tolist(), found.readings[0]) == (["guessed-reading", "", ""], "شكرا يا كلب")
    explained = ghirbal.explain(model, "شكرا يا كل ب")
    assert (explained.decision, explained.reason, explained.reading) == ("review", "guessed-reading", "شكرا يا كلب")


@pytest.mark.parametrize("post", ["يا كل ب", "شكرا يا حمور", "ya kalp", "اللوحة ك ل ب 1234", "انت عٮى"])
def test_the_certain_reading_invents_no_insult(defended, post):
    assert not {"كلب", "حمار", "غبي"} & set(defended.reader(guessing=False)([post])[0].split())


MISREAD = [
    "يا حمار".encode(saved).decode(read, "replace")
    for saved, read in (("utf-8", "cp1252"), ("utf-8", "cp1256"), ("cp1256", "latin-1"))
]
FOREIGN = ["fuck you stupid idiot", "bu kalp senin", "هیچ کس در خانه نیست", "یہ بہت اچھا ہے", "ты дурак", "你好世界"]
READABLE = [
    "",
    "123",
    "😂",
    "https://example.com",
    "@user",
    "ok",
    "5 kg",
    "Ahmed Ali",
    "Mohamed",
    "a@b.com",
    "أین أنت",
    "sba7 el 5eir",
    "Salam khoya",
]
READABLE += ["شكرا Mohamed Salah", "اشتريت iphone pro max", "ليش?????", "شلونك چبدي", "کیف حالک یا صدیقی"]


def test_unreadable_posts_go_to_review(model):
    found = model.classify([*FOREIGN, *MISREAD, "????", "?? ????"])
    assert (set(found.decisions), set(found.reasons)) == ({"review"}, {"unreadable-text"})


def test_names_arabizi_and_posts_without_words_are_readable(model):
    assert "unreadable-text" not in model.classify(READABLE).reasons


@pytest.mark.parametrize(
    ("posts", "learned", "other"),
    [
        (["ya 7mar enta", "sba7 el 5eir"], "kifak habibi", "you are so stupid"),
        (["you are an idiot", "have a good day"], "you are so stupid", "صباح الخير"),
        (["این خیلی بد است", "امروز هوا خوب است"], "هیچ کس در خانه نیست", "you are so stupid"),
    ],
)
def test_a_model_reads_the_languages_that_it_learned(posts, learned, other, tmp_path):
    texts = [f"{post} {number}" for number in range(20) for post in posts]
    create("linear", defended=False).fit(texts, ["offensive", "clean"] * 20).save(tmp_path / "model")
    assert ghirbal.load(tmp_path / "model").classify([learned, other]).reasons.tolist() == ["", "unreadable-text"]


@pytest.mark.parametrize(("post", "cause"), [("?? ????", "question marks"), ("you are so stupid", "Latin letters")])
def test_a_file_of_unreadable_posts_gets_its_cause(cli, post, cause, tmp_path):
    (tmp_path / "posts.csv").write_text("text\n" + f"{post}\n" * 5, encoding="utf-8")
    result = cli("predict", Path(__file__).parent / "formats/1/model", tmp_path / "posts.csv", "--json")
    assert cause in result.err
    assert {row["reason"] for row in json.loads(result.out)} == {"unreadable-text"}


def test_the_bound_on_work_is_no_way_through(model):
    rng = Random(0)
    tangle = " ".join("ya " + "".join(rng.choices("aeiouhts2379", k=7)) for _ in range(1500))
    found = model.classify([f"{tangle} يا ح م ا ر", "2 3 5 6 7 " * 2000, "صباح الخير يا جماعة " * 1000])
    assert found.decisions[0] != "allow"
    assert model.reader().read(pack([tangle])).unfinished[0]
    assert found.reasons[1:].tolist() == ["", ""]


def test_the_wary_reading_works_with_ordinary_spelling(sample_parts, tmp_path):
    spelled = create("linear", profile="defended-spelled").fit(sample_parts[0].texts, sample_parts[0].labels)
    spelled.save(tmp_path / "model")
    for model in (spelled, ghirbal.load(tmp_path / "model")):
        assert model.reader()(["أنت حمور في المدرسة"]) == ghirbal.normalize(["انت حمار في المدرسه"], "defended-spelled")


def test_an_outline_is_a_guess():
    skeleton = get_profile("skeleton")
    assert len(set(skeleton(["حمار", "خمار"]))) == 1
    assert skeleton.certain()(["حمار", "خمار"]) == ["حمار", "خمار"]


def test_no_posts_give_no_answers(model):
    found = model.classify([], readings=True)
    assert (found.probabilities.shape, found.decisions.tolist(), found.readings) == ((0, 2), [], [])
