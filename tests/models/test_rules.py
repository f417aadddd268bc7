import csv
import io
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ghirbal
from ghirbal.models.portable import Portable
from ghirbal.models.rules.ordinary import NORMALIZE
from ghirbal.models.rules.rules import Rules
from ghirbal.text.packed import pack

LISTS = Rules(
    block=("زعطوط", "خنفوشة", "ثور", "كس", "لعين", "وقح", "ابن الجزمة", "🐷"),
    review=("انتحار", "crypto"),
    allow=("نهر الكلب", "برج الثور"),
)


class Dogs:
    """Finds a post harmful only for the letters كلب."""

    classes_ = ("harmful", "harmless")

    def predict_proba(self, texts):
        return np.array([[0.99, 0.01] if "كلب" in text or "بعبوز" in text else [0.01, 0.99] for text in texts])


@pytest.fixture(scope="module")
def dogs():
    return ghirbal.load(Dogs()).with_rules(LISTS)


@pytest.fixture(scope="module")
def ready():
    return ghirbal.load("ready")


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "rules.toml").write_text(text, encoding)
        return tmp_path / "rules.toml"

    return save


@pytest.mark.parametrize(
    "form",
    [
        "زعطوط",
        "والزعطوط",
        "يازعطوط",
        "زعاطيط",
        "الزعطوطين",
        "زعطوطكم",
        "ز ع ط و ط",
        "ا ل ز ع ط و ط",
        "ز.ع.ط.و.ط",
        "زعط وط",
        "زعطوووووط",
        "زعططوط",
        "زَعْـــطُوط",
        "ز3طو6",
        "za3tout",
        "z3tout",
        "حٮڡوسه",
        "خنفوشات",
        "خنفوشتك",
        "خنافيش",
        "5anfousha",
        "اللعين",
        "ابن الجزمه",
        "ابنالجزمة",
        "ebn el gazma",
        "🐷",
        "زعط</b>وط",
    ],
)
def test_forms_and_disguises_are_blocked_and_placed(dogs, form):
    post = f"قلتُ لكم&nbsp;هذا {form} فعلاً"
    found = dogs.classify(["صباح الخير", post])
    assert found.decisions.tolist() == ["allow", "block"]
    assert (found.labels[1], found.risks[1], found.reasons[1], found.rules[0]) == ("harmful", 1, "rule", ())
    assert [(post[match.start : match.end], match.text) for match in found.rules[1]] == [(form, form)]


@pytest.mark.parametrize(
    "post",
    [
        "الثورة مستمرة",
        "ثورات",
        "عكس",
        "كسر",
        "ك س ر",
        "تاكسي",
        "العين",
        "مزعطوطيات",
        "cryptography",
        "kiss me",
        "عام 17 و17 و1987",
        "ابن الجيران",
    ],
)
def test_other_words_do_not_fire(post):
    assert LISTS.find([post]) == {}


@pytest.mark.parametrize("form", ["رعطوط", "زعظوط", "ز**وط", "زع*وط", "ك س", "خنفشة"])
def test_a_doubtful_match_only_asks_for_review(dogs, form):
    found = dogs.classify([f"هذا {form}"])
    assert (found.decisions[0], found.reasons[0], found.labels[0]) == ("review", "doubtful-rule", "harmless")


def test_an_allowed_name_stops_counting_and_the_rest_is_judged(dogs):
    posts = ["زرت نهر الكلب", "بنهر الكلب", "برج الثور", "نهر الكلب يا كلب", "برج الثور يا ثور", "الانتحار", "CRYPTO"]
    assert dogs.decide(posts).tolist() == ["allow", "allow", "allow", "review", "block", "review", "review"]
    assert dogs.predict(posts[:4]).tolist() == ["harmless"] * 3 + ["harmful"]


def test_a_review_word_never_softens_a_block(ready):
    assert ready.with_rules(Rules(review=("حقير",))).decide(["يا حقير يا ابن الكلب"]).tolist() == ["block"]


@given(st.lists(st.text("زعطوكسبنهرلا*<>/b&;@# .ـَ\u200b🐷a3\n", max_size=30), max_size=5))
def test_any_posts_get_their_own_places(posts):
    spans, offsets = NORMALIZE.align_all(pack(posts))
    together = LISTS.find(posts)
    for row, post in enumerate(posts):
        assert spans[offsets[row] : offsets[row + 1]].tolist() == NORMALIZE.align(post).spans.tolist()
        assert together.get(row) == LISTS.find([post]).get(0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('# blok\nblock = []\nblok = ["a"]', "line 3: there is no key 'blok'. Did you mean block"),
        ('block = ["أحمق"]\nallow = [\n"نهر",\n"احمق"]', "line 4: .* in block at line 1"),
        ('block = ["a" "b"]', "line 1: this is not TOML"),
        ('\nblock = "word"', "line 2: block must be a list"),
        ('block = [\n"word",\n5]', "line 3: .*not text"),
        ('block = [\n" "]', "line 2: .*not a word"),
        ('block = ["كلب*"]', "not patterns"),
        ('block = ["كلب، حمار"]', "has a comma"),
        ('[categories]\nspam = "ban"', "line 2: the action for spam"),
        ('[categories]\nspam = "block"\nallow = ["x"]', "line 3: the list allow"),
        ('[categories.spam]\naction = "block"\nbudget = 5', "line 3: a budget is a share"),
        ('[categories]\n\nthreats = "review"', "line 3: the model has no category 'threats'"),
    ],
)
def test_a_fault_is_reported_with_its_line(ready, saved, text, message):
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.load(ready, rules=saved(text))


def test_files_as_editors_save_them(ready, saved):
    assert ghirbal.load(ready, rules=saved('block = ["زعطوط"]\r\n', "utf-8-sig")).rules == Rules(("زعطوط",))
    with pytest.raises(ghirbal.InputError, match="Save it as UTF-8"):
        ghirbal.load(ready, rules=saved('block = ["زعطوط"]', "cp1256"))
    assert ready.rules is None


def test_a_category_gets_its_action(ready, saved):
    posts = ["والله لاقتلك واذبحك", "صباح الخير يا جماعة"]
    for action in ("review", "block"):
        found = ghirbal.load(ready, rules=saved(f'[categories]\nthreat = "{action}"')).classify(posts)
        assert found.decisions.tolist() == [action, "allow"]
        assert [[match.entry for match in fired] for fired in found.rules] == [["threat"], []]


def test_a_budget_sets_a_categorys_threshold(ready, saved, sample_parts):
    posts, position = sample_parts[0].texts, ready.categories_.index("insult")
    for budget in (0.01, 0.2):
        ruled = ghirbal.load(ready, rules=saved(f'[categories.insult]\naction = "review"\nbudget = {budget}'))
        above = ready.classify(posts).categories["insult"] > ready.policy_.category_threshold(position, budget)
        assert list(map(bool, ruled.classify(posts).rules)) == above.tolist()


def test_rules_travel_to_a_worker(defended):
    arrived = pickle.loads(pickle.dumps(Portable(defended.with_rules(LISTS))))
    assert arrived.model.classify(["زعطوط"]).reasons.tolist() == ["rule"]


@pytest.mark.parametrize("action", ["block", "review"])
def test_an_attack_that_a_rule_stops_has_not_succeeded(action):
    data = ghirbal.Dataset(["انت كلب كبير", "هذا الكلب جاري"], ["harmful", "harmful"])
    model = ghirbal.load(Dogs())
    ruled = model.with_rules(Rules(**{action: ("انت", "هذا")}))
    for one, fooled in ((model, 2), (ruled, 0)):
        assert sum(example.fooled for example in ghirbal.audit(one, data, ["adaptive"], edits=1).examples) == fooled


@pytest.mark.parametrize(
    ("post", "masked"),
    [
        ("يا ح م ا ر، يا غبي!\n🙂", "يا * * * *، يا ***!\n🙂"),
        ("أنتَ 7مااار @user", "أنتَ ****** @user"),
        ("يا ابن الكلب", "يا ابن *****"),
        ("ya sharmouta", "ya *********"),
        ("كلبي مريض ووديته للدكتور", None),
        pytest.param(
            "أخذت الكلب إلى الطبيب البيطري",
            None,
            marks=pytest.mark.xfail(strict=True, reason="a known failure: the ready model flags this real dog"),
        ),
        ("زرت حديقة الحيوان مع اليهود والمسلمين", None),
        ("", None),
    ],
)
def test_masking(ready, post, masked):
    assert ready.mask([post]) == [masked or post]


def test_masking_takes_the_teams_words_and_the_models(dogs):
    posts = ["هذا ز.ع.ط.و.ط", "نهر الكلب يا كلب", "انت بعبوز كبير"]
    assert dogs.mask(posts) == ["هذا *********", "نهر الكلب يا ***", "انت ***** كبير"]


def test_predict_and_preview(cli, saved, tmp_path):
    rules, posts = saved('block = ["زعطوط", "مدرسة"]'), tmp_path / "posts.csv"
    posts.write_text("text\nصباح الخير\nمبروك للزعطوط\nذهبت إلى المدرسة صباحا\n", "utf-8")
    rows = list(csv.DictReader(io.StringIO(cli("predict", "ready", posts, "--rules", rules, "--mask").out)))
    assert [row["decision"] for row in rows] == ["allow", "block", "block"]
    assert (rows[1]["rules"], rows[1]["masked"]) == ("block: زعطوط at 6-13", "مبروك *******")
    assert float(rows[0]["p_threat"]) < 0.5
    preview = json.loads(cli("rules", "ready", posts, "--rules", rules, "--json").out)
    entries = {one["entry"]: one for one in preview["entries"]}
    assert entries["مدرسة"]["changes"] == {"allow -> block": 1}
    assert (entries["مدرسة"]["warning"], entries["زعطوط"]["posts"]) == ("is a common innocent word", 1)
    assert "مدرسة is a common innocent word" in cli("rules", "ready", posts, "--rules", rules).out


def test_commands_that_decide_take_rules(cli, saved, tmp_path):
    rules, posts = saved('block = ["مدرسة"]'), tmp_path / "posts.csv"
    posts.write_text(
        "text,label\n" + "".join(f"صباح الخير {n},harmless\nفي المدرسة {n},harmful\n" for n in "123"), "utf-8"
    )
    assert json.loads(cli("evaluate", "ready", posts, "--rules", rules, "--json").out)["macro_f1"] == 1
    assert "Rule: block: مدرسة at 3-10" in cli("explain", "ready", "في المدرسة", "--rules", rules).out
    assert ghirbal.compare(["ready"], posts, rules=rules).models[0].evaluation.macro_f1 == 1
