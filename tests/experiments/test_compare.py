import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import ghirbal
from ghirbal.evaluation.differences import difference, macro_f1

POSTS = ghirbal.Dataset(
    ["حمار", "كلب <b>", "قط", "ورد", "بغل"], ["offensive", "offensive", "clean", "clean", "offensive"]
)


class Flags:
    def __init__(self, *words, classes=("clean", "offensive")):
        self.words, self.classes_ = words, classes

    def predict_proba(self, texts):
        return [(0.1, 0.9) if any(word in text for word in self.words) else (0.8, 0.2) for text in texts]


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
