import json
from dataclasses import replace

import numpy as np
import pytest

import ghirbal
from ghirbal.data import write_table
from ghirbal.estimators.scores import sigmoid


class Reader:
    """An outside model whose posts are numbers: the true log-odds of harm. It is far too sure, and too suspicious."""

    classes_ = ("harmless", "harmful")

    def predict_proba(self, texts):
        risks = sigmoid(4 * np.array([float(text.split()[-1]) for text in texts]) + 9)
        return np.stack([1 - risks, risks], axis=1)


class Coarse(Reader):
    def predict_proba(self, texts):
        return super().predict_proba(texts).round(1)


class ThreeClasses(Reader):
    classes_ = ("normal", "abusive", "hate")

    def predict_proba(self, texts):
        return super().predict_proba(texts)[:, [0, 1, 1]] * [1, 0.75, 0.25]


READER = Reader()


def traffic(rows, seed, mean=-2.5, spread=2):
    rng = np.random.default_rng(seed)
    odds = rng.normal(mean, spread, rows)
    labels = np.where(rng.random(rows) < sigmoid(odds), "harmful", "harmless")
    return ghirbal.Dataset([f"post {one}" for one in odds], labels.tolist())


def harmless_decisions(model, posts):
    return model.decide(posts.texts)[np.array(posts.labels) == "harmless"]


def test_probabilities_become_true_and_the_original_is_left_alone():
    original = ghirbal.load(READER)
    model = ghirbal.calibrate(original, traffic(5000, 0)).model
    again = ghirbal.calibrate(model, traffic(5000, 1)).model
    for one in (model, again):
        assert one.classify(["-3", "0", "2"]).risks == pytest.approx(sigmoid(np.array([-3.0, 0, 2])), abs=0.04)
    assert original.classify(["0"]).risks > 0.99


@pytest.mark.parametrize(("mean", "spread"), [(-2.5, 2), (0, 0.7)], ids=["rare harm", "a weak model"])
def test_budgets_hold_within_their_intervals(mean, spread):
    rest, held = traffic(20_000, 99, mean, spread), []
    for seed in range(20):
        result = ghirbal.calibrate(READER, traffic(1000, seed, mean, spread))
        decisions, after = harmless_decisions(result.model, rest), result.after
        shares = np.mean(decisions == "block"), np.mean(decisions != "allow")
        held.append(
            [*shares, shares[0] <= after.harmless_blocked.interval[1], shares[1] <= after.harmless_stopped.interval[1]]
        )
    assert np.mean(held, axis=0)[:2] == pytest.approx([0.01, 0.1], rel=0.25)
    assert np.mean(held, axis=0)[2:].min() >= 0.9


def test_tied_risks_do_not_break_a_budget():
    posts = traffic(1000, 0)
    decisions = harmless_decisions(ghirbal.calibrate(Coarse(), posts, false_positive_budget=0.05).model, posts)
    assert np.mean(decisions == "block") <= 0.05
    assert np.mean(decisions != "allow") <= 0.1


def test_a_class_that_the_labels_lack_is_not_ruled_out():
    names = {"harmful": "abusive", "harmless": "normal"}
    model = ghirbal.calibrate(ThreeClasses(), traffic(3000, 0), label_map=names).model
    _, abusive, hate = model.predict_proba(["2"])[0]
    assert abusive > hate > 0.3
    assert np.mean(harmless_decisions(model, traffic(20_000, 1)) != "allow") == pytest.approx(0.1, abs=0.02)


def test_harmless_posts_alone_set_the_thresholds(caplog):
    posts = traffic(2000, 0)
    model = ghirbal.calibrate(READER, posts.take(np.flatnonzero(np.array(posts.labels) == "harmless"))).model
    assert "Only the thresholds are new" in caplog.text
    assert np.mean(harmless_decisions(model, traffic(20_000, 1)) != "allow") == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("share", [0.02, 0.4])
def test_without_labels_moderators_get_what_they_can_read_and_blocks_stay(share):
    blocking, rest = ghirbal.calibrate(READER, traffic(1000, 0)).model, traffic(20_000, 2)
    model = ghirbal.calibrate(blocking, traffic(5000, 1).texts, review_share=share).model
    assert np.mean(model.decide(rest.texts) == "review") == pytest.approx(share, rel=0.2)
    assert ((model.decide(rest.texts) == "block") == (blocking.decide(rest.texts) == "block")).all()
    assert np.mean(harmless_decisions(model, rest) != "allow") <= model.review_budget


def test_a_review_share_also_works_with_labels():
    model, rest = ghirbal.calibrate(READER, traffic(5000, 0), review_share=0.03).model, traffic(20_000, 1)
    assert np.mean(model.decide(rest.texts) == "review") == pytest.approx(0.03, rel=0.2)
    assert np.mean(harmless_decisions(model, rest) != "allow") == pytest.approx(model.review_budget, rel=0.2)


def test_only_the_categories_in_the_file_change(sample_parts):
    def marked(posts, *names):
        harmful = np.isin(posts.labels, harms)
        labels = np.where(harmful, "harmful", "harmless").tolist()
        return replace(posts, labels=labels, categories=dict.fromkeys(names, harmful * 1.0))

    harms = ghirbal.train(sample_parts[0], defended=False).harmful_
    model = ghirbal.train(marked(sample_parts[0], "insult", "threat"), defended=False)
    assert ghirbal.calibrate(model, marked(sample_parts[1])).model.policy_.categories == model.policy_.categories
    result = ghirbal.calibrate(model, posts := marked(sample_parts[1], "Threat"))
    assert (result.categories, result.model.policy_.categories[0]) == (["threat"], model.policy_.categories[0])
    threats, truth = result.model.classify(posts.texts).categories["threat"], posts.categories["Threat"]
    assert threats.mean() == pytest.approx(truth.mean(), abs=0.02)
    assert 0.15 < np.mean(threats[truth == 0] > result.model.policy_.category_threshold(1, 0.2)) <= 0.2


def test_the_command_saves_its_promises_and_tells_labels_from_other_columns(cli, undefended, sample_parts, tmp_path):
    posts, folder, file = sample_parts[1], tmp_path / "model", tmp_path / "posts.csv"
    undefended.save(folder)
    write_table(file, ["text", "label"], zip(posts.texts, posts.labels, strict=True))
    assert "Harmless posts blocked" in cli("calibrate", folder, file, "-o", folder, "--review-budget", 0.2).out
    assert ghirbal.load(folder).review_budget == 0.2
    cli("predict", folder, write_other_columns(tmp_path, posts), "-o", tmp_path / "scored.csv")
    for unlabelled in (tmp_path / "other.csv", tmp_path / "scored.csv"):
        assert json.loads(cli("calibrate", folder, unlabelled, "-o", folder, "--json").out)["labelled"] is False


def write_other_columns(folder, posts):
    rows = [[row, text, ["web", "app"][row % 2], row % 2] for row, text in enumerate(posts.texts)]
    write_table(folder / "other.csv", ["id", "text", "source", "verified"], rows)
    return folder / "other.csv"


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (traffic(5, 0), {}, "too few"),
        (["1", "2"] * 50, {}, "too few different"),
        (traffic(100, 0, mean=20), {}, "harmless posts"),
        (traffic(100, 0).texts, {"false_positive_budget": 0.01}, "needs labels"),
        (traffic(100, 0), {"review_budget": 10}, "share"),
        (traffic(100, 0), {"review_share": 5}, "between 0 and 1"),
        (traffic(100, 0), {"review_share": 0.1, "review_budget": 0.1}, "Choose one"),
    ],
)
def test_what_cannot_work_is_refused(data, options, message):
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.calibrate(READER, data, **options)
