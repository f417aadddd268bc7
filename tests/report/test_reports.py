import json
from dataclasses import replace

import pytest
import regex

from ghirbal import Dataset, InputError, audit, evaluate
from ghirbal.attacks import Audit, Edit, Example
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.verdict import audit_verdict
from ghirbal.data import Flaws
from ghirbal.evaluation import check_fairness
from ghirbal.pipeline import Assessment, DataFacts, Run
from ghirbal.pipeline.verdict import run_verdict
from ghirbal.report import write_audit_report, write_evaluation_report, write_run_report

HOSTILE = '<img src=x onerror="alert(1)">'
CLASSES = ["clean", "offensive"]


class Keyword:
    """Gives the last class to any post with the word."""

    def __init__(self, classes=CLASSES):
        self.classes_ = classes

    def predict_proba(self, texts):
        others = len(self.classes_) - 1
        return [[0.1 / others] * others + [0.9] if "غبي" in text else [0.9] + [0.1 / others] * others for text in texts]


def evaluation(caught=80, mistaken=5):
    texts = ["غبي"] * caught + ["سلام"] * (100 - caught) + ["غبي"] * mistaken + ["سلام"] * (100 - mistaken)
    return evaluate(Keyword(), Dataset(texts, ["offensive"] * 100 + ["clean"] * 100))


def made_audit(**outcomes):
    """An audit of harmful posts with these numbers of each outcome, in this order."""
    attack = {"family": "readable", "edits": 5, "queries": 100, "guard": True, "unguarded": False}
    settings = {"attacks": {"visual": attack}, "classes": CLASSES, "harmful": ["offensive"], "suite": None}
    settings |= {"guard": True, "labels_only": False, "target": None, "seed": 0}
    won = {"adversarial": "يا عبي", "adversarial_label": "clean", "confidence": 0.9, "perturbation": 0.2}
    won |= {"edits": 1, "changes": (Edit(3, 4, "ع", "visual"),)}
    listed = [outcome for outcome, posts in outcomes.items() for _ in range(posts)]
    examples = [
        Example(row, "visual", "يا غبي", "offensive", "offensive", outcome, **won if outcome == "fooled" else {})
        for row, outcome in enumerate(listed)
    ]
    return Audit(settings, examples)


def made_run(before, after, hardened=None):
    facts = DataFacts(HOSTILE, 1000, 800, 200, 100, {"clean": 500, "offensive": 500}, Flaws(), None, 0, False)
    undefended = Assessment(evaluation(), made_audit(**before), None)
    settings = {"model": "linear", "rounds": 1}
    return Run(facts, settings, undefended, Assessment(hardened or evaluation(), made_audit(**after), None))


WEAK, STRONG = {"resisted": 20, "fooled": 80}, {"resisted": 90, "fooled": 10}


@pytest.mark.parametrize(
    ("before", "after", "opening", "tone"),
    [
        (WEAK, STRONG, "Hardening helped: 90% of the harmful posts it catches stay caught", "good"),
        (WEAK, {"resisted": 40, "fooled": 60}, "Hardening helped, but the model is still easy to fool", "mixed"),
        (WEAK, {"resisted": 23, "fooled": 77}, "Hardening brought no clear gain", "bad"),
        (STRONG, STRONG, "Hardening brought no clear gain", "mixed"),
        (STRONG, WEAK, "Hardening did not help", "bad"),
        # Catching few posts and keeping them all is no gain.
        (WEAK, {"resisted": 20, "already_wrong": 80}, "Hardening brought no clear gain", "mixed"),
        (WEAK, {"out_of_budget": 100}, "Hardening seems to have helped, but the attacks barely tested it", "mixed"),
        (WEAK, {"already_wrong": 100}, "The hardened model labels none", "bad"),
        ({"already_wrong": 100}, STRONG, "Hardening helped", "good"),
    ],
)
def test_the_verdict_on_hardening_follows_the_figures(before, after, opening, tone):
    verdict = run_verdict(made_run(before, after))
    assert verdict.headline.startswith(opening)
    assert verdict.tone == tone


def test_robustness_bought_with_false_positives_is_not_called_good():
    assert "at some cost" in run_verdict(made_run(WEAK, STRONG, evaluation(85, 12))).headline
    assert run_verdict(made_run(WEAK, {"resisted": 100}, evaluation(100, 100))).tone == "bad"


@pytest.mark.parametrize(
    ("outcomes", "opening"),
    [
        (WEAK, "The model is easy to fool: 20%"),
        (STRONG, "The model resists"),
        ({"nothing_to_edit": 100}, "These attacks barely tested"),
        ({"resisted": 10, "already_wrong": 90}, "The model gets most of these posts wrong"),
        ({"already_wrong": 5}, "The model labels none"),
    ],
)
def test_the_verdict_on_an_audit_follows_the_figures(outcomes, opening):
    assert audit_verdict(Findings(made_audit(**outcomes)), None).headline.startswith(opening)


def assert_self_contained(page):
    assert page.startswith("<!DOCTYPE html>")
    assert "default-src 'none'" in page
    assert not regex.search(r"<(img|script|link|iframe)|href=\"[^#]|url\([^#]|@import", page)


def test_a_run_report_puts_the_verdict_first_and_plots_training(tmp_path):
    run = made_run(WEAK, STRONG)
    history = [{"epoch": 1, "train_loss": 0.7, "validation_loss": 0.6}, {"epoch": 2, "train_loss": 0.4}]
    page = write_run_report(replace(run, hardened=replace(run.hardened, history=history)), tmp_path).read_text()
    assert_self_contained(page)
    parts = ["Hardening helped", "Undefended beside hardened", "Loss in training", "<mark>عبي</mark>", "<h2>Method"]
    assert list(map(page.index, parts)) == sorted(map(page.index, parts))
    assert "Accuracy in training" not in page
    saved = json.loads((tmp_path / "report.json").read_bytes())
    assert saved["hardened"]["audit"]["families"]["readable"]["evasion"]["success_rate"] == 0.1


@pytest.mark.parametrize("labels", [[0, 0, 0], [2, 2, 2], [0, 1, 2]])
@pytest.mark.parametrize("harmful", [[], ["مسيء"]])
def test_any_classes_and_posts_stay_text(tmp_path, labels, harmful):
    model = Keyword([HOSTILE, "$\\frac{", "مسيء"])
    texts = [f"سلام عليكم {HOSTILE}", "</p><script>", f"يا غبي \ud800 {HOSTILE}"]
    data = Dataset(texts, [model.classes_[label] for label in labels], {HOSTILE: [HOSTILE] * 3})
    fairness = check_fairness(model, harmful=harmful)
    reports = [
        write_evaluation_report(evaluate(model, data, by=HOSTILE, harmful=harmful), tmp_path / "e", fairness),
        write_audit_report(audit(model, data, ["visual", "padding"], harmful=harmful), tmp_path / "a", fairness),
    ]
    for report in reports:
        assert_self_contained(report.read_text())
        assert ("model-written and model-labelled" in report.read_text()) == bool(harmful)
        assert json.loads(report.with_suffix(".json").read_bytes())["format"] == 1
    assert "&lt;img src=x" in reports[0].read_text()


def test_only_a_report_of_the_same_kind_is_replaced(tmp_path):
    write_audit_report(made_audit(**WEAK), tmp_path)
    assert "resists" in write_audit_report(made_audit(**STRONG), tmp_path).read_text()
    with pytest.raises(InputError, match="would be lost"):
        write_evaluation_report(evaluation(), tmp_path)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        write_audit_report(made_audit(**WEAK), tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
