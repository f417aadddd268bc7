import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ghirbal
from ghirbal.data.filters import drop_posts
from ghirbal.text import Profile
from ghirbal.text.morphology.radar import ALL_BUT_MINIMAL, STEP_NAMES, radar_profile

BUSY = "ﺍلعرﺏ جَميل http://a.b/1 @user 😀 hello ٣ #وسم_آخر ، جميييل للمعلمات في المدرسة يركضون"


@pytest.mark.parametrize(
    ("text", "prepared"),
    [
        ("@user جميييييل!!! 😀 http://a.b ١٥٠ hello #خبر_عاجل،", "جميل ! خبر عاجل"),
        ("ذهب علي إلى البيت على عجل", "ذهب علي بيت عجل"),
        ("لا ليس لم لن ما مش غير", "لا ليس لم لن ما مش غير"),
        ("مابيحبش", "ما يحب"),
        ("والله في الصلاة والجنة", "الله صلاه جنه"),
        ("الخلافة وخلافتهم والخلاف", "خلافه خلافه خلاف"),
        ("الكفار والمرتدين الإرهابيون", "كفار مرتدين ارهابيون"),
        ("تدريب المقاومة يركضون", "تدريب مقاومه ركض"),
        ("المعلمات والمعلمة", "معلم معلم"),
        ("ﺍليهوﺩ هههههه", "يهود هه"),
        ("hello 123 😀", ""),
    ],
)
def test_prepares(text, prepared):
    assert ghirbal.normalize(text, "radar") == prepared


def test_users_can_protect_terms():
    assert radar_profile()(["الساعات"]) != ["ساعات"]
    assert radar_profile(protected=["الساعات", "هناك"])(["والساعات هناك"]) == ["ساعات هناك"]


@pytest.mark.parametrize("step", STEP_NAMES)
def test_each_step_can_be_switched_off(step):
    # Some show only when a later step is off as well.
    others = {"digits": ["numbers"], "links": ["latin"], "handles": ["latin"]}.get(step, [])
    assert radar_profile([step, *others])([BUSY]) != radar_profile(others)([BUSY])


def test_minimal_preprocessing_removes_only_links_and_handles():
    assert radar_profile(ALL_BUT_MINIMAL)([BUSY]) == [BUSY.replace("http://a.b/1 @user ", "")]


def test_the_clean_command_takes_the_profiles_settings(cli, tmp_path):
    (tmp_path / "posts.txt").write_text("في الساعات والأيام\n", encoding="utf-8")
    arguments = ["clean", tmp_path / "posts.txt", "--skip", "fold", "--protect", "ساعات"]
    assert cli(*arguments, "--profile", "radar").out == "ساعات أيام\n"
    assert cli(*arguments).code == 2


def test_bad_settings_are_named():
    with pytest.raises(ghirbal.InputError, match="stop-words"):
        radar_profile(["stopwords"])
    with pytest.raises(ghirbal.InputError, match="list of words"):
        radar_profile(protected=[3])


@given(
    st.text("والبكتنهيشمعةىأـَ !+#_a1\u200dﻻﷺیگ\n😀\ud800", max_size=40),
    st.sets(st.sampled_from(STEP_NAMES), max_size=3),
)
def test_alignment_agrees_with_the_fast_path(text, skip):
    profile = radar_profile(sorted(skip))
    aligned = profile.align(text)
    assert [aligned.text] == profile([text])
    assert len(aligned.spans) == len(aligned.text)
    assert ((aligned.spans >= 0) & (aligned.spans <= len(text))).all()


def test_a_stem_leads_back_to_its_raw_word():
    text = "في 😀 وبالمدرسة"
    aligned = radar_profile().align(text)
    assert text[slice(*aligned.source_of(0, len(aligned.text)))] == "وبالمدرسة"


def test_survives_saving_and_copying(tmp_path):
    profile = radar_profile(["latin"], ["معلمات"])
    prepared = profile([BUSY])
    assert Profile.load(tmp_path, json.loads(json.dumps(profile.save(tmp_path))))([BUSY]) == prepared
    assert copy.deepcopy(profile)([BUSY]) == prepared


SEVEN = "واحد اثنان ثلاثة أربعة خمسة ستة سبعة"


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        ("not-arabic", "one two three four five six سبعة"),
        ("duplicate", f"@user {SEVEN.replace('أ', 'ا')} http://a.b"),
        ("short", "واحد اثنان ثلاثة أربعة خمسة ستة #وسم_آخر @user"),
    ],
)
def test_each_filter_drops_its_own(name, dropped):
    data = ghirbal.Dataset([SEVEN, dropped, SEVEN], ["a", "a", "b"])
    assert drop_posts(data, [name]).texts == [SEVEN, SEVEN]
    assert len(drop_posts(data, [other for other in ("not-arabic", "duplicate", "short") if other != name])) == 3


def test_filters_may_not_lose_a_class():
    with pytest.raises(ghirbal.InputError, match="no post of the class 'b'"):
        drop_posts(ghirbal.Dataset([SEVEN, "قصير"], ["a", "b"]), ["short"])
