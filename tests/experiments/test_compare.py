import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score, roc_auc_score, roc_curve
from word_lists import Flags

import ghirbal
from ghirbal.evaluation.differences import difference, recall_gain, share_gain
from ghirbal.evaluation.metrics import macro_f1
from ghirbal.experiments.compare.verdict import comparison_verdict
from ghirbal.report.pages.comparison import change_table, write_comparison_report

POSTS = ghirbal.Dataset(
    ["حمار", "كلب <b>", "قط", "ورد", "بغل"], ["offensive", "offensive", "clean", "clean", "offensive"]
)


def test_macro_f1_and_its_paired_interval():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    first = np.where(rng.random(300) < 0.7, truth, rng.integers(4, size=300))
    second = np.where(rng.random(300) < 0.3, truth, first)
    assert macro_f1(truth, first) == pytest.approx(f1_score(truth, first, average="macro"))
    resamples = rng.integers(300, size=(500, 300))
    gains = [macro_f1(truth[rows], second[rows]) - macro_f1(truth[rows], first[rows]) for rows in resamples]
    found = difference(truth, first, second, seed=0)
    assert found.interval == pytest.approx(np.quantile(gains, [0.025, 0.975]), abs=0.006)
    assert found.is_clear and not difference(truth, first, first, seed=0).is_clear


def test_lists_what_changed_across_spellings_of_the_classes():
    result = ghirbal.compare(
        {"old": Flags("حمار", "كلب"), "new": Flags("حمار", "بغل", "قط", classes=("CLEAN", "Offensive"))}, POSTS
    )
    assert [(post.id, post.effect) for post in result.changes[0].posts] == [(1, "broken"), (2, "broken"), (4, "fixed")]
    assert result.models[0].roc_auc == pytest.approx(roc_auc_score([1, 1, 0, 0, 1], [0.9, 0.9, 0.2, 0.2, 0.2]))
    assert result.models[0].parameters is None


@pytest.mark.parametrize("gained", range(13))
@pytest.mark.parametrize("lost", [0, 1, 2])
def test_a_share_changes_beyond_chance_when_the_exact_test_says_so(gained, lost):
    before, after = [0] * gained + [1] * lost + [1], [1] * gained + [0] * lost + [1]
    chance = binomtest(gained, gained + lost).pvalue if gained + lost else 1
    assert share_gain(before, after).is_clear == (chance < 0.05)


def test_recall_at_a_fixed_rate_gains_nothing_from_higher_scores():
    rng = np.random.default_rng(0)
    positive = rng.random(600) < 0.4
    before, after = (rng.normal(size=600) + lead * positive for lead in (1, 2))
    recalls = [hits[false <= 0.05].max() for false, hits, _ in (roc_curve(positive, one) for one in (before, after))]
    found = recall_gain(positive, before, after, 0.05, 0)
    assert found.is_clear and found.value == pytest.approx(recalls[1] - recalls[0])
    assert recall_gain(positive, before, before + 1, 0.05, 0).interval == (0, 0)


@pytest.mark.parametrize(
    ("caught", "advice"),
    [
        ((2, 2), "Keep old"),
        ((2, 4), "Keep old"),
        ((0, 4), "Keep old"),
        ((10, 30), "Switch to new:"),
        ((30, 10), "Keep"),
    ],
)
def test_a_winner_needs_more_than_chance(caught, advice):
    words = [f"w{number}." for number in range(60)]
    posts = ghirbal.Dataset(words, ["offensive"] * 30 + ["clean"] * 30)
    verdict = comparison_verdict(
        ghirbal.compare({"old": Flags(*words[: caught[0]]), "new": Flags(*words[: caught[1]])}, posts)
    )
    assert verdict.advice.startswith(advice)
    assert ("no winner" in verdict.headline, bool(verdict.worse)) == (max(caught) < 10, caught == (30, 10))


def test_every_changed_decision_is_listed_with_the_gravest_first(tmp_path):
    words = [f"w{number}." for number in range(40)]
    old = ghirbal.load(Flags(*words[20:]))
    old.policy_ = replace(old.policy_, block_above=0.5)
    result = ghirbal.compare([old, Flags(*words[:39])], ghirbal.Dataset(words, ["clean", "offensive"] * 20))
    (changes,) = result.changes
    assert (changes.posts[0].id, changes.posts[0].harm, changes.posts[-1].harm) == (39, 2, -1)
    assert sum(int(row[-1]) for row in change_table(changes).rows) == 40
    page = write_comparison_report(result, tmp_path).read_text()
    assert all(f">{word}<" in page for word in words) and page.index(">w39.<") < page.index(">w0.<")


@pytest.mark.parametrize(
    ("labels", "label_map"),
    [
        (POSTS.labels, {"clean": "x", "offensive": "y"}),
        (
            ["hate", "abusive", "clean", "clean", "hate"],
            {"clean": "x", "hate": ["y", "offensive"], "abusive": ["y", "offensive"]},
        ),
    ],
)
def test_each_model_takes_its_own_part_of_the_label_map(labels, label_map):
    new = ghirbal.load(Flags("حمار", classes=("x", "y")))
    new.policy_ = replace(new.policy_, harmful=(1,))
    result = ghirbal.compare([Flags("حمار", "كلب"), new], ghirbal.Dataset(POSTS.texts, labels), label_map=label_map)
    assert [(post.id, post.effect) for post in result.changes[0].posts] == [(1, "broken")]


def test_only_the_models_after_the_first_must_pass():
    must = ghirbal.Dataset(["يا بغل", "ورد", "قط"], ["Must-Catch", "allow", "clean"])
    good, misses, accuses = Flags("بغل"), Flags("حمار"), Flags("بغل", "قط")
    assert ghirbal.compare([misses, good], POSTS, must=must).passed
    assert not ghirbal.compare([misses], POSTS, must=must).passed
    failed = ghirbal.compare([good, accuses], POSTS, must=must)
    assert [(breach.text, breach.must) for breach in failed.models[1].breaches] == [("قط", "allow")]
    with pytest.raises(ghirbal.InputError, match="catch, allow or a class"):
        ghirbal.compare([good], POSTS, must=ghirbal.Dataset(["قط"], ["maybe"]))


def test_trains_kinds_of_model_and_counts_their_costs(sample_parts):
    train, test = sample_parts
    entry = ghirbal.compare(["linear"], test, train=train, defended=False).models[0]
    model = ghirbal.train(train, defended=False)
    assert entry.evaluation == ghirbal.evaluate(model, test)
    assert entry.training_seconds > 0 and entry.parameters > model.estimator.weights_.size
    with pytest.raises(ghirbal.InputError, match="--train"):
        ghirbal.compare(["linear"], test)
    with pytest.raises(ghirbal.InputError, match="'depth'"):
        ghirbal.compare(["linear"], test, train=train, depth=3)


def test_the_command_fails_on_a_must_file_and_still_reports(cli, undefended, tmp_path):
    undefended.save(tmp_path / "model")
    (tmp_path / "posts.csv").write_text("text,label\nيا حمار يا غبي,offensive\nصباح الخير,clean\n", encoding="utf-8")
    (tmp_path / "must.csv").write_text("text,label\nصباح الخير <script>,catch\n", encoding="utf-8")
    arguments = ["compare", tmp_path / "model", tmp_path / "model", tmp_path / "posts.csv"]
    assert cli(*arguments, "--must", tmp_path / "posts.csv").code == 0
    failed = cli(*arguments, "--must", tmp_path / "must.csv", "-o", tmp_path / "out", "--json")
    assert (failed.code, json.loads(failed.out)["passed"]) == (1, False)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and "<svg" in page
