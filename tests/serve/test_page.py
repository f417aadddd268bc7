"""The moderators' page in headless Chromium."""

import csv
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select

import ghirbal

FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> &amp; {label} \u202eحمار'


@pytest.fixture(scope="module")
def chromium():
    binary, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("Chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS.split(), "disable-sync", "window-size=1100,900", *["no-sandbox"] * is_root]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    # Given a driver's path, Selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    def __init__(self, browser, service, language="en"):
        self.browser, self.until, self.run = browser, service.until, browser.execute_script
        browser.get(f"{service.url}/?lang={language}")
        self.shown("#unlock" if service.key else "main")

    def __getitem__(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector, field="textContent"):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e[arguments[1]])", selector, field
        )

    def shown(self, selector):
        self.until(lambda: self.run("return document.querySelector(arguments[0])?.checkVisibility()", selector))
        return self[selector]

    def unlock(self, key):
        self["#key"].clear()
        self["#key"].send_keys(key + "\n")

    def check(self, text, button="#check"):
        # The driver cannot type emoji.
        self.run("document.getElementById('text').value = arguments[0]", text)
        self[button].click()
        self.shown("#legend .towards")

    def upload(self, path):
        self["[href='#file']"].click()
        self.shown("#upload").send_keys(str(path))
        self["#score"].click()

    def download(self, button, folder):
        folder.mkdir()
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
        self[button].click()
        return self.until(lambda: next((path for path in folder.glob("*.csv") if path.stat().st_size), None))


def write_posts(path, texts):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return path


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
    assert page["#unfamiliar"].is_displayed()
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
    from ghirbal.serve.probing import KINDS

    phrases = Page(chromium, linear).run("return import('./phrases.js').then(module => module.PHRASES)")
    assert {*READABLE, *KINDS, "arabizi"} <= set(phrases)
    assert all(english and arabic and english != arabic for english, arabic in phrases.values())


def test_a_corrected_list_downloads_as_a_file_to_train_on(chromium, linear, defended, sample_parts, tmp_path, cli):
    texts = [*sample_parts[0].texts[::2][:230], MARKUP, "=1+1", 'سطر\n"آخر"']
    page = Page(chromium, linear)
    page.upload(write_posts(tmp_path / "posts.csv", texts))
    page.shown("#more").click()
    page["#more"].click()
    listed = page.all("#list-rows .post")
    risks = defended.policy_.risk(defended.predict_proba(listed)).round(9).tolist()
    assert (sorted(listed), risks) == (sorted(texts), sorted(risks, reverse=True))
    assert page.all("main img, main script") == []

    expected = dict(zip(texts, defended.predict(texts).tolist(), strict=True))
    expected[listed[0]] = next(name for name in defended.classes_ if name != expected[listed[0]])
    Select(page["#list-rows li:first-child select"]).select_by_value(expected[listed[0]])
    page["#list-rows li:nth-child(2) .confirm"].click()
    page["#list-rows li:nth-child(3) .why"].click()
    page.shown("#legend .towards")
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
    assert "file_rows" in page.shown("#problem").text
    # This service takes 100 characters a text, and the insult comes after them.
    long = "صباح الخير " * 30 + "يا حمار"
    page.upload(write_posts(tmp_path / "long.csv", ["صباح الخير", long]))
    page.shown("#list")
    assert page.all("#list-rows .post") == [long, "صباح الخير"]
    assert page.all("#list-rows .share")[0] == "90.0%"
