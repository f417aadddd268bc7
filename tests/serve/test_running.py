"""Reloading, several workers, and drift."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
from scipy import stats
from serve.browsing import Page

from ghirbal.serve.drift import Drift

SHORT, LONG = "يا غ ب ي", "صباح الخير يا غ ب ي " * 50


@contextmanager
def constant_requests(service):
    answers, done = [], threading.Event()

    def ask(text):
        while not done.wait(0.02):
            answers.append((text, service.classify(text)))

    with ThreadPoolExecutor() as clients:
        asking = [clients.submit(ask, text) for text in (SHORT, SHORT, LONG)]
        try:
            yield answers
        finally:
            done.set()
    assert [client.exception() for client in asking] == [None] * 3


def version(service):
    return service.ask("/v1/model").json["model_version"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_new_model_is_taken_up_and_a_damaged_one_refused(start, defended, undefended, tmp_path, workers):
    defended.save(folder := tmp_path / "model")
    service = start(folder, f"--workers={workers}")
    first, refused = version(service), 'ghirbal_reloads_total{outcome="refused"}'
    with constant_requests(service) as answers:
        undefended.save(folder)
        service.until(lambda: "Took up" in service.log)
        second = version(service)
        (folder / "linear.safetensors").write_bytes(b"cut off")
        service.until(lambda: service.metric(refused) == 1)
        shutil.rmtree(folder)
        service.until(lambda: service.metric(refused) == 2)
        assert service.ask("/v1/explain", {"texts": [SHORT]}).json["results"][0]["model_version"] == second
    assert f"model {second} goes on: {folder}" in service.log.replace("The model in ", "")
    assert {answer.status for _, answer in answers} == {200}
    models = {first: defended, second: undefended}
    for text, risk, served in {
        (text, one["risk"], one["model_version"]) for text, answer in answers for one in answer.json["results"]
    }:
        assert risk == pytest.approx(models[served].classify([text]).risks[0])
    # Whichever worker is asked, it counts the posts of all.
    assert {service.metric("ghirbal_risk_count") for _ in range(6)} == {len(answers)}
    defended.save(folder)
    service.until(lambda: version(service) == first)
    service.process.terminate()
    assert service.process.wait() == 0


def test_rules_are_shown_and_taken_up_and_damaged_ones_refused(start, defended, chromium, tmp_path):
    (rules := tmp_path / "rules.toml").write_text('block = ["بطيخة"]', "utf-8")
    defended.save(tmp_path / "model")
    service, text = start(tmp_path / "model", "--rules", rules), "😀 انت بطيخة"
    (result,) = service.ask("/v1/classify", {"texts": [text], "mask": True}).json["results"]
    assert (result["decision"], result["reason"], result["masked"]) == ("block", "rule", "😀 انت *****")
    assert [text[rule["start"] : rule["end"]] for rule in result["rules"]] == ["بطيخة"]
    assert service.ask("/v1/moderations", {"input": text}).json["results"][0]["flagged"]
    page = Page(chromium, service)
    page.check(text)
    assert page.all(".rule, #masked") == ["Rule: block بطيخة (written as بطيخة)", result["masked"]]

    rules.write_text("block = [", "utf-8")
    service.until(lambda: f"goes on: {rules}, line 1" in service.log)
    assert service.classify(text).json["results"] == [result | {"masked": None}]
    rules.write_text('block = ["شمامة"]', "utf-8")
    service.until(lambda: version(service) != result["model_version"])
    assert [len(one["rules"]) for one in service.classify(text, "انت شمامة").json["results"]] == [0, 1]


def test_a_worker_that_dies_is_replaced_and_none_outlives_the_service(start):
    service = start("gated_model:model", "--workers=2")
    first = psutil.Process(service.process.pid)

    def replicas():
        return [child for child in first.children() if child.is_running() and child.children()]

    (killed,) = replicas()
    killed.kill()
    service.until(lambda: set(replicas()) - {killed})
    assert {service.classify("a").status for _ in range(20)} == {200}
    family = first.children(recursive=True)
    first.kill()

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    service.until(lambda: all(map(has_ended, family)))


@pytest.mark.parametrize("shape", [1.0, 1.5, 4.0])
def test_drift_is_the_kolmogorov_smirnov_distance(shape):
    rng = np.random.default_rng(0)
    calibration, traffic = rng.beta(1, 5, 4_000), rng.beta(shape, 5, 4_000)
    drift = Drift(np.quantile(calibration, np.linspace(0, 1, 101)))
    assert np.isnan(drift.distance())
    drift.risks.extend(traffic)
    assert drift.distance() == pytest.approx(stats.ks_2samp(calibration, traffic).statistic, abs=0.011)


def test_many_posts_of_one_risk_are_no_drift():
    risks = [0.2] * 900 + np.linspace(0.3, 1, 100).tolist()
    drift = Drift(np.quantile(risks, np.linspace(0, 1, 101)))
    drift.risks.extend(risks)
    assert drift.distance() < 0.011
