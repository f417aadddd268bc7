import pytest

from ghirbal import audit
from ghirbal.attacks import apply_edits
from ghirbal.attacks.papers.conjunctions import conjunctions_in
from ghirbal.disguises.editor import Editor


def variants(text):
    return {apply_edits(text, [edit]) for site in conjunctions_in(text, Editor(text).words) for edit in site.edits()}


@pytest.mark.parametrize(
    ("text", "variant"),
    [
        ("جاء أحمد وذهب خالد", "جاء أحمد ثم ذهب خالد"),
        ("جاء أحمد وذهب خالد", "جاء أحمد فذهب خالد"),
        ("جاء أحمد وَذَهَبَ خالد", "جاء أحمد ثم ذَهَبَ خالد"),
        ("جاء أحمد ثم ذهب خالد", "جاء أحمد وذهب خالد"),
        ("الفيلم جميل لكن النهاية سيئة", "الفيلم جميل غير أن النهاية سيئة"),
        ("الفيلم جميل إلا أن النهاية سيئة", "الفيلم جميل لكن النهاية سيئة"),
        ("الفيلم جميل لكنه طويل", "الفيلم جميل إلا أنه طويل"),
        ("الفيلم حلو بس النهاية وحشة", "الفيلم حلو لكن النهاية وحشة"),
        ("تأخرت لأن الطريق مزدحم", "تأخرت حيث الطريق مزدحم"),
        ("زعلت عشان هو كذاب", "زعلت لأن هو كذاب"),
        ("هل تريد الشاي أو القهوة", "هل تريد الشاي أم القهوة"),
        ("لم يحضر أحمد بل خالد", "لم يحضر أحمد لكن خالد"),
    ],
)
def test_conjunctions_of_like_meaning(text, variant):
    assert variant in variants(text)


@pytest.mark.parametrize(
    "text",
    [
        "رأيت والد صديقي",
        "رأيت فيل الحديقة",
        "هذا وزير فاشل في وقت صعب",
        "صدقني والله",
        "سلمت على أم أحمد",
        "اشرب الشاي أو القهوة",
        "أحمد ذكي بل عبقري",
        "عايز واحد بس",
        "لا أريد إلا أن أنام",
        "الفرق بين الحق والباطل",
        "تابعوا #تيران_وصنافير اليوم",
        "this is good and that is bad",
    ],
)
def test_words_that_only_look_like_conjunctions_and_places_where_no_other_fits(text):
    assert variants(text) == set()


def test_the_most_important_conjunction_goes_first(word_list, offensive):
    text = "جاء أحمد وذهب خالد ثم عاد سعيد لكن البيت مغلق"
    (example,) = audit(
        word_list({"لكن": 2}), offensive(text), "conjunctions", edits=1, similarity="characters"
    ).examples
    assert example.fooled and [text[edit.start : edit.end] for edit in example.changes] == ["لكن"]


def test_the_papers_form_has_no_cap(word_list, offensive):
    words = ["وذهب", "وعاد", "وكتب", "وقال", "وسأل", "وخرج", "ودخل"]
    model, data = word_list(dict.fromkeys(words, 1), threshold=0.5), offensive("جاء " + " ".join(words), "وذهب")
    examples = audit(model, data, ["conjunctions", "paper-conjunctions"], similarity="characters").examples
    assert [(one.outcome, one.edits) for one in examples[::2]] == [("resisted", 0), ("fooled", 7)]
    assert examples[1].outcome == "nothing_to_edit"
