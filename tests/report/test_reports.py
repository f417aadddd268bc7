import json
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

import pytest
import regex

from ghirbal import Dataset, InputError, audit, evaluate, load
from ghirbal.attacks import Audit, Edit, Example
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.verdict import audit_verdict
from ghirbal.attacks.catalog import ATTACKS
from ghirbal.cli.summary import print_summary
from ghirbal.data import Flaws
from ghirbal.evaluation import check_fairness
from ghirbal.evaluation.evaluating import Evaluator
from ghirbal.evaluation.scored import Scored
from ghirbal.pipeline import Assessment, DataFacts, Run
from ghirbal.pipeline.verdict import run_verdict
from ghirbal.report import Subject, write_audit_report, write_evaluation_report, write_run_report
from ghirbal.report.pages.run import run_ladder

HOSTILE = '<img src=x onerror="alert(1)">'
CLASSES = ["clean", "offensive"]


class Keyword:
    """Gives the last class to any post with the word."""

    def __init__(self, classes=CLASSES):
        self.classes_ = classes

    def predict_proba(self, texts):
        others = len(self.classes_) - 1
        return [[0.1 / others] * others + [0.9] if "غبي" in text else [0.9] + [0.1 / others] * others for text in texts]


def scored(caught=80, mistaken=5):
    texts = ["غبي"] * caught + ["سلام"] * (100 - caught) + ["غبي"] * mistaken + ["سلام"] * (100 - mistaken)
    return Scored.of(load(Keyword()), Dataset(texts, ["offensive"] * 100 + ["clean"] * 100))


def made_audit(name="adaptive", defended=True, **outcomes):
    """An audit of harmful posts with these numbers of each outcome, in this order."""
    settings = {"attacks": {name: asdict(ATTACKS[name])}, "classes": CLASSES, "harmful": ["offensive"], "suite": None}
    settings |= {"guard": True, "labels_only": False, "target": None, "seed": 0, "defended": defended}
    won = {"adversarial": "يا عبي", "adversarial_label": "clean", "confidence": 0.9, "perturbation": 0.2}
    won |= {"edits": 1, "changes": (Edit(3, 4, "ع", "visual"),)}
    listed = [outcome for outcome, posts in outcomes.items() for _ in range(posts)]
    examples = [
        Example(row, name, "يا غبي", "offensive", "offensive", outcome, **won if outcome == "fooled" else {})
        for row, outcome in enumerate(listed)
    ]
    return Audit(settings, examples)


def assessment(outcomes, posts):
    return Assessment(Evaluator(posts).evaluate(), made_audit(**outcomes), None, undisguised=posts.measures())


def made_run(before, after, hardened=None):
    facts = DataFacts(HOSTILE, 1000, 800, 200, 100, {"clean": 500, "offensive": 500}, Flaws(), None, 0, False)
    settings = {"model": "linear", "rounds": 1, "seed": 0}
    return Run(facts, settings, assessment(before, scored()), assessment(after, hardened or scored()))


WEAK, STRONG = {"resisted": 20, "fooled": 80}, {"resisted": 90, "fooled": 10}


@pytest.mark.parametrize(
    ("before", "after", "advice", "tone"),
    [
        (WEAK, STRONG, "Ship it.", "good"),
        (WEAK, {"resisted": 40, "fooled": 60}, "Ship it. Keep moderators", "mixed"),
        (WEAK, {"resisted": 23, "fooled": 77}, "Ship either", "mixed"),
        (STRONG, WEAK, "Do not ship it. Train without", "bad"),
        # Catching few posts and keeping them all is no gain.
        (WEAK, {"resisted": 20, "already_wrong": 80}, "Ship either", "mixed"),
        (WEAK, {"out_of_budget": 100}, "Ship it. The attacks barely", "mixed"),
        (WEAK, {"already_wrong": 100}, "Do not ship it", "bad"),
        ({"fooled": 10}, {"resisted": 10}, "Do not ship it on this evidence", "mixed"),
    ],
)
def test_the_advice_on_hardening_follows_the_figures(before, after, advice, tone):
    verdict = run_verdict(made_run(before, after))
    assert verdict.advice.startswith(advice)
    assert verdict.tone == tone


@pytest.mark.parametrize("after", [STRONG, WEAK, {"resisted": 40, "fooled": 60}, {"already_wrong": 100}])
def test_a_loss_is_named_whatever_else_the_verdict_says(after):
    verdict = run_verdict(made_run(WEAK, after, scored(caught=68, mistaken=8)))
    assert "Harmful posts stopped: 68%, down from 80%." in verdict.worse
    assert any(sentence.startswith("Macro-F1") for sentence in verdict.worse)
    assert "Harmless posts stopped: 8.0%, up from 5.0%." in verdict.maybe_worse
    assert verdict.tone != "good"


@pytest.mark.parametrize(
    ("settings", "held", "advice"),
    [
        (WEAK | {"defended": False}, 20, "ghirbal harden 'my model' TRAINING_DATA -o hardened"),
        (WEAK, 20, "Do not rely on it alone"),
        (STRONG, 90, "Keep it"),
        ({"nothing_to_edit": 100}, 100, "barely tested"),
        ({"resisted": 10, "already_wrong": 90}, 10, "ghirbal evaluate 'my model' posts.csv"),
    ],
)
def test_an_audit_counts_out_of_all_harmful_posts_and_says_what_to_do(settings, held, advice):
    verdict = audit_verdict(Findings(made_audit(**settings)), None, subject=Subject("my model", "posts.csv"))
    assert verdict.headline == f"Against readable one-character edits, {held} of 100 harmful posts are stopped."
    assert advice in verdict.advice


@pytest.mark.parametrize("name", ["diacritics", "random", "dotless-post"])
def test_one_attack_speaks_for_itself_alone(name):
    verdict = audit_verdict(Findings(made_audit(name, resisted=100)), None)
    assert verdict.headline.startswith(f"Against {name},")
    assert verdict.tone != "good" and "ghirbal audit" in verdict.advice


def test_the_worst_attack_is_named_by_the_harmful_posts_that_it_lets_through():
    data = Dataset(["يا غبي"] * 10 + ["سلام"] * 40, ["offensive"] * 10 + ["clean"] * 40)
    verdict = audit_verdict(Findings(audit(Keyword(), data, ["padding", "visual"])), None)
    assert "The worst attack is 'visual': 0 of 100 harmful posts are stopped." in verdict.sentences
    assert verdict.worse == ["Harmful posts stopped against visual: 0%, down from 100%."]


def test_a_post_caught_under_another_harmful_label_is_attacked_and_counts_for_its_category():
    data = Dataset(["يا غبي"] * 3 + ["سلام"], ["abusive", "hate", "hate", "abusive"])
    attacks = audit(Keyword(["clean", "abusive", "hate"]), data, ["padding", "visual"]).to_dict()["attacks"]
    padded = attacks["padding"]
    assert (padded["evasion"]["accuracy_after"], padded["accuracy_after"]) == (0.75, 0.5)
    assert {name: one["accuracy_after"] for name, one in padded["categories"].items()} == {"abusive": 0.5, "hate": 1}
    assert attacks["visual"]["evasion"]["fooled"] == 3


def test_the_terminal_fits_one_screen_and_counts_what_it_leaves_out(capsys):
    run = made_run(WEAK, STRONG)
    losses = [f"Figure {number} has a name that is long enough to need two lines, " * 2 for number in range(30)]
    command = Subject("folder/" * 7, "a file/" * 7).calibrating()
    verdict = replace(run_verdict(run), worse=losses, advice=f"Do this: {command}", command=command)
    print_summary(verdict, run_ladder(run), Path("out/report.html"))
    out = capsys.readouterr().out
    assert len(out.splitlines()) <= 20 and max(map(len, out.splitlines())) <= 80
    assert "of 30 shown" in out and out.endswith("Report: out/report.html\n")
    assert command in " ".join(out.replace("\\\n", "").split())


def assert_self_contained(page):
    assert page.startswith("<!DOCTYPE html>")
    assert "default-src 'none'" in page
    assert not regex.search(r"<(img|script|link|iframe)|href=\"[^#]|url\([^#]|@import", page)


def test_a_run_report_puts_the_verdict_first_and_plots_training(tmp_path):
    run = made_run(WEAK, STRONG)
    history = [{"epoch": 1, "train_loss": 0.7, "validation_loss": 0.6}, {"epoch": 2, "train_loss": 0.4}]
    page = write_run_report(replace(run, hardened=replace(run.hardened, history=history)), tmp_path).read_text()
    assert_self_contained(page)
    page = page.partition("<body>")[2]
    parts = [
        "linear",
        "&lt;img",
        str(date.today()),
        "Ship it.",
        "Of 100 harmful",
        "<mark>عبي</mark>",
        "Loss in training",
    ]
    assert list(map(page.index, parts)) == sorted(map(page.index, parts))
    assert "Accuracy in training" not in page
    saved = json.loads((tmp_path / "report.json").read_bytes())
    assert saved["hardened"]["audit"]["families"]["readable"]["evasion"]["success_rate"] == 0.1
    assert (saved["verdict"]["advice"], saved["verdict"]["worse"]) == ("Ship it.", [])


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
    assert "Keep it" in write_audit_report(made_audit(**STRONG), tmp_path).read_text()
    with pytest.raises(InputError, match="would be lost"):
        write_evaluation_report(Evaluator(scored()).evaluate(), tmp_path)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        write_audit_report(made_audit(**WEAK), tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
