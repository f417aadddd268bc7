"""Real services, each a `ghirbal serve` process on a free loopback port."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
from selenium import webdriver

import ghirbal

PATIENCE = 400
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
KEY = "a-key-for-these-tests"


def _until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return found


class Service:
    until = staticmethod(_until)

    def __init__(self, process, folder, key):
        self.process, self.folder, self.key = process, folder, key
        _until(lambda: "Serving" in self.log or process.poll() is not None)
        assert process.poll() is None, self.log
        self.url, self.port = re.search(r"http://127\.0\.0\.1:(\d+)", self.log).group(0, 1)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", int(self.port), timeout=PATIENCE))

    def ask(self, path, body=None, **headers):
        """A dict goes as JSON, and bytes as they are. A header of None is left out."""
        usual = {"content_type": "application/json", "authorization": self.key and f"Bearer {self.key}"}
        sent = {name.replace("_", "-"): value for name, value in (usual | headers).items() if value}
        with self.connect() as connection:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, content, sent)
            response = connection.getresponse()
            content, is_json = response.read(), response.headers["content-type"] == "application/json"
        parsed = json.loads(content.decode()) if is_json else None
        return SimpleNamespace(status=response.status, headers=response.headers, content=content, json=parsed)

    def classify(self, *texts):
        return self.ask("/v1/classify", {"texts": texts})

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)$", self.ask("/metrics").content.decode(), re.MULTILINE)
        return float(found[1]) if found else 0

    @contextmanager
    def gate_closed(self):
        """See `gated_model.py`. Gives a function that waits until the model has stopped at the gate."""
        (self.folder / "waiting").unlink(missing_ok=True)
        (self.folder / "closed").touch()
        try:
            yield lambda: _until((self.folder / "waiting").exists)
        finally:
            (self.folder / "closed").unlink()


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    pytest.importorskip("fastapi", reason="the serve extra is not installed")
    with ExitStack() as cleanup:

        def start(model, *options, key=None, **limits):
            folder = tmp_path_factory.mktemp("service")
            options += tuple(f"--set={name}={value}" for name, value in limits.items())
            environment = {name: value for name, value in os.environ.items() if name != "GHIRBAL_API_KEY"}
            paths = os.pathsep.join(map(str, [Path(__file__).parent, Path(__file__).parents[2] / "src"]))
            environment |= {"PYTHONPATH": paths} | ({"GHIRBAL_API_KEY": key} if key else {})
            command = [sys.executable, "-m", "ghirbal", "serve", model, "--port", "0", *options]
            with (folder / "log").open("w") as log:
                process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env=environment)
            cleanup.callback(process.wait)
            cleanup.callback(process.terminate)
            return Service(process, folder, key)

        yield start


@pytest.fixture(scope="session")
def linear(start, defended, tmp_path_factory):
    defended.save(folder := tmp_path_factory.mktemp("served") / "model")
    return start(folder)


@pytest.fixture(scope="session")
def categorised(start, tmp_path_factory):
    """A service with a key, and its model, which has categories."""
    posts = {
        "insult": ["يا غبي يا حمار", "انت حمار وتافه"],
        "threat": ["سأقتلك غدا", "سأذبحك وأحرق بيتك"],
        "": ["صباح الخير يا جماعة", "شكرا على المقال الجميل"],
    }
    rows = [
        {"text": f"{text} {ending}", "insult": int(kind == "insult"), "threat": int(kind == "threat")}
        for kind, texts in posts.items()
        for text in texts
        for ending in ["اليوم", "هنا", "الآن", "فعلا", "والله", "طبعا", "أكيد", "جدا", "دائما", "أيضا"]
    ]
    model = ghirbal.train(ghirbal.read(rows, label=["insult", "threat"]), defended=False)
    model.save(folder := tmp_path_factory.mktemp("served") / "model")
    return start(folder, key=KEY), model


@pytest.fixture(scope="session")
def gated(start):
    """With a key, small limits, and a model that can be made to wait or fail."""
    limits = {"queued_requests": 8, "queued_jobs": 2, "text_characters": 100, "file_rows": 300, "file_bytes": 50_000}
    return start("gated_model:model", key=KEY, **limits)


@pytest.fixture(scope="session")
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
