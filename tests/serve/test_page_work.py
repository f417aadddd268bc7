"""A moderator's work on a file, in headless Chromium: nothing is lost, and the keyboard does it all."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from serve.browsing import Page, read_rows, write_posts, write_rows

POSTS = ["صباح الخير يا جماعة", "", "انت غبي يا حمار", "سطر أول\nوسطر ثان", "شكرا على المقال", "يا كلب يا حقير"]
FILE = [
    ("تقرير اليوم",),
    (),
    ("id", "author", "text"),
    *((70 + at, f"كاتب{at}", text) for at, text in enumerate(POSTS)),
]
ROWS = {text: at + 4 for at, text in enumerate(POSTS) if text}


@pytest.fixture
def page(chromium, linear, tmp_path):
    page = Page(chromium, linear)
    page.upload(write_rows(tmp_path / "day.csv", FILE))
    return page


def change_first(page):
    choice = Select(page["#list-rows li:first-child select"])
    choice.select_by_index(1 - page.all("#list-rows select", "selectedIndex")[0])
    return page.labels


def shown_rows(page):
    return dict(zip(page.all("#list-rows .post"), (int(row[4:]) for row in page.all(".row")), strict=True))


def test_rows_and_columns_are_the_spreadsheets_on_the_page_and_in_downloads(page, tmp_path):
    assert shown_rows(page) == ROWS
    assert "id: 72author: كاتب2" in page.all(".cells")
    saved = page.download("#download-all", tmp_path / "all")
    assert [(int(row["row"]), row["id"], row["author"]) for row in read_rows(saved)] == [
        (row, str(66 + row), f"كاتب{row - 4}") for row in ROWS.values()
    ]
    page.forget()
    page.upload(saved, column="3")
    assert shown_rows(page) == ROWS
    assert page.all("#column", "value") == [""]
    assert page.download("#download-all", tmp_path / "again").read_bytes() == saved.read_bytes()


def test_a_download_of_the_checked_posts_has_its_own_name_and_goes_back_into_the_list(page, tmp_path):
    labels = change_first(page)
    saved = page.download("#download-checked", tmp_path / "checked")
    assert saved.name == "day-checked.csv"
    page.forget()
    page.upload(tmp_path / "day.csv")
    assert page.labels == {}
    page.upload(saved)
    assert (shown_rows(page), page.labels, page.focused_row) == (ROWS, labels, 1)


def test_notes_and_labels_that_were_typed_in_a_spreadsheet_come_back(page, defended, tmp_path):
    labels = change_first(page)
    rows = read_rows(page.download("#download-all", tmp_path / "all"))
    edited = next(row for row in rows if row["labelled_by"] == "model")
    labels[edited["text"]] = edited["label"] = next(name for name in defended.classes_ if name != edited["label"])
    noted = write_rows(tmp_path / "noted.csv", [("notes", *rows[0]), *(("للمتابعة", *row.values()) for row in rows)])
    page.forget()
    page.upload(noted)
    assert page.labels == labels
    assert {row["notes"] for row in read_rows(page.download("#download-all", tmp_path / "again"))} == {"للمتابعة"}


def test_an_older_download_does_not_undo_a_later_correction(page, tmp_path):
    change_first(page)
    saved = page.download("#download-all", tmp_path / "all")
    labels = change_first(page)
    saved.touch()
    page.upload(saved)
    assert page.labels == labels


def test_only_undo_takes_a_correction_back(page):
    labels = change_first(page)
    page["#list-rows li:first-child .confirm"].click()
    assert page.labels == labels
    ActionChains(page.browser).double_click(page["#list-rows li:nth-child(2) .confirm"]).perform()
    assert "Checked by you: 2. Changed: 1." in page["#list-summary"].text
    assert [change.startswith("Changed from") for change in page.all(".change:not([hidden])")] == [True]
    page["#list-rows li:nth-child(2) .undo"].click()
    assert page.labels == labels


def test_work_outlives_a_reload_and_another_file_until_it_is_cleared(page, tmp_path):
    labels = change_first(page)
    page.reload()
    assert (page.labels, shown_rows(page), page.focused_row) == (labels, ROWS, 1)
    page.upload(write_posts(tmp_path / "other.csv", ["مساء النور"]))
    page.upload(tmp_path / "day.csv")
    assert page.labels == labels
    page.forget()
    page.reload()
    assert (page["#list"].is_displayed(), page.run("return localStorage.length")) == (False, 0)


def test_a_browser_that_stores_nothing_says_so_and_guards_the_tab(page):
    page.run("Storage.prototype.setItem = () => { throw new Error() }")
    assert len(change_first(page)) == 1
    assert page["#unstored"].is_displayed()
    assert not page.run("return dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.forget()


def test_one_key_clears_a_post_and_moves_on(page, defended):
    posts, first = page.all("#list-rows .post"), page.all("#list-rows select", "value")[0]
    page.press(Keys.ENTER, "1", "2", "j", "2", "u")
    assert page.labels == dict(zip(posts, [first, *defended.classes_[:2]], strict=False))
    # An Arabic keyboard writes ن on the key K.
    page.browser.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", "key": "ن", "code": "KeyK"})
    page.press("w")
    page.shown("#legend .chip")
    assert page.all("#words") == [posts[3]]
    page.press(Keys.ESCAPE)
    page.shown("#list")
    assert page.focused_row == 3


def test_show_more_and_the_last_row_lead_to_the_next_post(page, tmp_path):
    page.upload(write_posts(tmp_path / "many.csv", [f"منشور رقم {number}" for number in range(250)]))
    page["#more"].send_keys(Keys.ENTER)
    assert page.focused_row == 100
    page.press("j" * 99, Keys.ENTER)
    assert page.focused_row == 200


def test_the_page_notices_another_model_and_keeps_the_moderators_labels(chromium, linear, start, tmp_path):
    first = start("gated_model:model")
    page = Page(chromium, first)
    page.upload(write_rows(tmp_path / "day.csv", FILE))
    labels = change_first(page)
    first.process.terminate()
    first.process.wait()
    start("gated_model:renamed", "--port", first.port)
    rows = read_rows(page.download("#download-all", tmp_path / "all"))
    assert page["#new-model"].is_displayed()
    assert page["#foreign"].is_displayed()
    assert page.labels == labels == {row["text"]: row["label"] for row in rows if row["labelled_by"] == "moderator"}
    assert {row["label"] for row in rows if row["labelled_by"] == "model"} == {"normal"}
    assert "" not in page.all("#list-rows select", "value")
