"""The moderators' page in headless Chromium."""

import re

from selenium.webdriver.support.select import Select
from serve.browsing import Page, write_posts

import ghirbal

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> &amp; {label} \u202eحمار'


def test_a_post_shows_its_verdict_words_and_restored_text(chromium, linear, defended):
    chromium.get_log("browser")
    page, text = Page(chromium, linear), "@someone 😀 you انت غ ب ي يا حمار"
    page.check(text, "#disguise")
    assert page["#verdict h2"].text.lower() == defended.decide([text])[0]
    assert page["#verdict p"].text == f"Label: {defended.predict([text])[0]}"
    assert page.all("#words span") == ghirbal.explain(defended, text).words
    assert page.all("#words, #restored") == [text, ghirbal.restore(text, defended.profile_)]
    assert "split word" in page.all("#found .chip")
    # The post starts with Latin letters, yet its Arabic words run from the right.
    assert page["#words span:first-child"].rect["x"] > page["#words span:last-child"].rect["x"]
    summary = page.shown("#trials-summary").text
    labels = defended.predict(page.all("#trial-rows .post"))
    assert summary.endswith(f"{sum(labels != defended.predict([text])[0])} of {len(labels)}.")
    assert not page["#unfamiliar"].is_displayed()
    page.check("Доброе утро")
    assert "cannot read this post" in page["#verdict"].text
    loaded = page.run("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert {name.startswith(linear.url) for name in loaded} == {True}
    assert chromium.get_log("browser") == []


def test_markup_stays_text_and_the_language_changes_in_place(chromium, linear):
    page = Page(chromium, linear, "ar")
    page.check(MARKUP, "#disguise")
    page.shown("#trials")
    assert (page["html"].get_attribute("dir"), chromium.title, page["#check"].text) == ("rtl", "غربال", "افحص")
    assert page.all("main img, main script") == []
    page["#language"].click()
    assert (page["html"].get_attribute("dir"), chromium.title, page["#check"].text) == ("ltr", "Ghirbal", "Check")
    assert page["#verdict p"].text.startswith("Label: ")
    assert page.all("#words") == [MARKUP]


def test_every_kind_of_disguise_has_a_name_in_both_languages(chromium, linear):
    from ghirbal.disguises.kinds import READABLE
    from ghirbal.serve.file_problems import _CAUSES
    from ghirbal.serve.probing import KINDS

    phrases = Page(chromium, linear).run("return import('./phrases.js').then(module => module.PHRASES)")
    assert {*READABLE, *KINDS, *_CAUSES, "arabizi"} <= set(phrases)
    assert all(english and arabic and english != arabic for english, arabic in phrases.values())


def test_a_corrected_list_downloads_as_a_file_to_train_on(chromium, linear, defended, sample_parts, tmp_path, cli):
    texts = [*sample_parts[0].texts[::2][:230], MARKUP, "=1+1", 'سطر\n"آخر"']
    page = Page(chromium, linear)
    page.upload(write_posts(tmp_path / "posts.csv", texts))
    page.shown("#more").click()
    page["#more"].click()
    listed = page.all("#list-rows .post")
    found = defended.classify(listed)
    risks = list(zip(map(["allow", "review", "block"].index, found.decisions), found.risks.round(9), strict=True))
    assert (sorted(listed), risks) == (sorted(texts), sorted(risks, reverse=True))
    assert page.all("main img, main script") == []

    expected = dict(zip(texts, defended.predict(texts).tolist(), strict=True))
    expected[listed[0]] = next(name for name in defended.classes_ if name != expected[listed[0]])
    Select(page["#list-rows li:first-child select"]).select_by_value(expected[listed[0]])
    page["#list-rows li:nth-child(2) .confirm"].click()
    page["#list-rows li:nth-child(3) .why"].click()
    page.shown("#legend .chip")
    assert page.all("#words") == [listed[2]]
    chromium.back()
    page.shown("#list")
    assert set(ghirbal.read(page.download("#download-checked", tmp_path / "checked")).texts) == set(listed[:2])
    saved = page.download("#download-all", tmp_path / "all")
    read = ghirbal.read(saved)
    assert list(zip(read.texts, read.labels, strict=True)) == list(expected.items())
    assert cli("train", saved, "-o", tmp_path / "model", "--undefended").code == 0

    page = Page(chromium, linear)
    page.upload(saved)
    assert "Checked by you: 2." in page.shown("#list-summary").text


def test_the_page_asks_for_the_key_and_names_problems(chromium, gated, tmp_path):
    page = Page(chromium, gated)
    page.unlock("not-the-right-key")
    assert page.shown("#problem").text == "The key is wrong."
    page.unlock(gated.key)
    page.shown("main")
    page.upload(write_posts(tmp_path / "many.csv", ["one post"] * 301))
    assert page.shown("#problem").text == "The file has over 300 rows. Split it up."
    # This service takes 100 characters a text, and the insult comes after them.
    long = "صباح الخير " * 30 + "يا حمار"
    page.upload(write_posts(tmp_path / "long.csv", ["صباح الخير", long]))
    page.shown("#list")
    assert page.all("#list-rows .post") == [long, "صباح الخير"]
    assert page.all("#list-rows .share")[0] == "90.0%"


def test_an_unreadable_file_is_explained_in_arabic(chromium, gated, tmp_path):
    page = Page(chromium, gated, "ar")
    page.unlock(gated.key)
    page.shown("main")
    files = {"300": b"text\n" + b"one post\n" * 301, "تالف": b"PK\x03\x04broken", "فارغ": b"", "50,000": bytes(60_000)}
    for number, (said, content) in enumerate(files.items()):
        (path := tmp_path / f"{number}.csv").write_bytes(content)
        page.upload(path)
        assert said in page["#problem"].text
        assert not re.search("[a-z]", page["#problem"].text)


def test_colour_means_harm_whatever_the_label(chromium, linear):
    page = Page(chromium, linear)
    page.check("شكرا على المساعدة")
    assert page["#verdict h2"].text == "Allow"
    assert "شكرا" in page.all("#words .harmless")
    page.check("شكرا يا حمار يا غبي")
    assert "حمار" in page.all("#words .harmful")


def test_a_phone_shows_that_a_slow_service_works_and_then_the_disguises(chromium, gated):
    page = Page(chromium, gated)
    page.unlock(gated.key)
    page.shown("main")
    phone = {"width": 360, "height": 560, "deviceScaleFactor": 1, "mobile": True}
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        with gated.gate_closed() as stopped:
            page.ask("WAIT يا حمار", "#disguise")
            stopped()
            assert page.is_on_screen("#working")
        page.settle()
        assert page.is_on_screen("#trial-rows li")
    finally:
        chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
