"""The moderators' page, as the browser tests drive it."""

import csv

from selenium.webdriver import ActionChains


class Page:
    def __init__(self, browser, service, language="en"):
        self.browser, self.until, self.run = browser, service.until, browser.execute_script
        browser.get("about:blank")
        browser.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": service.url, "storageTypes": "all"})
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

    def settle(self):
        self.until(lambda: not self["#working"].is_displayed())

    def is_on_screen(self, selector):
        top = self.run("return document.querySelector(arguments[0]).getBoundingClientRect().top", selector)
        return self[selector].is_displayed() and 0 <= top < self.run("return innerHeight")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    @property
    def focused_row(self):
        return self.run("return [...document.querySelectorAll('#list-rows li')].indexOf(document.activeElement)")

    @property
    def labels(self):
        """The moderator's label for each post that they checked."""
        return dict(zip(self.all(".checked .post"), self.all(".checked select", "value"), strict=True))

    def unlock(self, key):
        self["#key"].clear()
        self["#key"].send_keys(key + "\n")

    def ask(self, text, button="#check"):
        # The driver cannot type emoji.
        self.run("document.getElementById('text').value = arguments[0]", text)
        self[button].click()

    def check(self, text, button="#check"):
        self.ask(text, button)
        self.settle()

    def upload(self, path, column=""):
        self["[href='#file']"].click()
        self.shown("#upload").send_keys(str(path))
        self["#column"].send_keys(column)
        self["#score"].click()
        self.settle()

    def reload(self):
        self.browser.refresh()
        self.shown("main")
        self.settle()

    def forget(self):
        self["#forget"].click()
        self.browser.switch_to.alert.accept()
        self.settle()

    def download(self, button, folder):
        folder.mkdir()
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
        self[button].click()
        return self.until(lambda: next((path for path in folder.glob("*.csv") if path.stat().st_size), None))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_posts(path, texts):
    return write_rows(path, [("id", "text"), *enumerate(texts)])


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
