import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.metrics import roc_auc_score as area

import ghirbal
from ghirbal import Dataset, InputError, evaluate
from ghirbal.data import bundled
from ghirbal.evaluation import Rate, check_everyday, check_fairness
from ghirbal.evaluation.advice import evaluation_verdict
from ghirbal.files import to_json
from ghirbal.report import Subject
from ghirbal.report.parts.curves import main_curves
from ghirbal.report.parts.tables import group_table


class Lookup:
    """A post is the number of its row of probabilities."""

    def __init__(self, classes, probabilities):
        self.classes_, self.probabilities = classes, np.array(probabilities)

    def predict_proba(self, texts):
        return self.probabilities[[int(text) for text in texts]]


def noisy(classes, posts=600, seed=0):
    generator = np.random.default_rng(seed)
    targets = generator.integers(len(classes), size=posts)
    # Whole weights give many tied scores.
    weights = generator.integers(1, 30, (posts, len(classes))) + 12 * np.eye(len(classes))[targets]
    model = Lookup(classes, weights / weights.sum(axis=1, keepdims=True))
    dialects = generator.choice(["gulf", "Gulf ", "egypt", ""], posts).tolist()
    return model, Dataset(list(map(str, range(posts))), [classes[target] for target in targets], {"dialect": dialects})


def answers(model, data):
    from ghirbal import load

    return load(model).predict(data.texts), load(model).predict_proba(data.texts)


@pytest.mark.parametrize("classes", [["clean", "offensive"], ["abusive", "hate", "normal"], list("abcde")])
def test_metrics_match_scikit_learn(classes):
    model, data = noisy(classes)
    predicted, probabilities = answers(model, data)
    result = evaluate(model, data)
    macro = metrics.precision_recall_fscore_support(data.labels, predicted, average="macro")[:3]
    assert (result.macro_precision, result.macro_recall, result.macro_f1) == pytest.approx(macro)
    assert result.accuracy == pytest.approx(metrics.accuracy_score(data.labels, predicted))
    assert result.confusion == metrics.confusion_matrix(data.labels, predicted).tolist()
    expected = np.transpose(metrics.precision_recall_fscore_support(data.labels, predicted, average=None))
    for name, wanted, column in zip(classes, expected, probabilities.T, strict=True):
        scores, positive = result.per_class[name], np.array(data.labels) == name
        assert (scores.precision, scores.recall, scores.f1, scores.support) == pytest.approx(wanted)
        assert scores.curve.roc_auc == pytest.approx(metrics.roc_auc_score(positive, column))
        assert scores.curve.average_precision == pytest.approx(metrics.average_precision_score(positive, column))
        false_rate, recall, _ = metrics.roc_curve(positive, column, drop_intermediate=False)
        for point in scores.curve.recall_at:
            assert point.recall == pytest.approx(recall[false_rate <= point.false_positive_rate].max())


def test_points_of_a_curve_are_what_their_thresholds_give():
    model, data = noisy(["clean", "offensive"], posts=3000)
    curve, risk = evaluate(model, data).detection.curve, answers(model, data)[1][:, 1]
    positive = np.array(data.labels) == "offensive"
    assert 50 < len(curve.thresholds) <= 120 < len(set(risk))
    assert (curve.thresholds[0], curve.thresholds[-1]) == (risk.max(), risk.min())
    for point in range(0, len(curve.thresholds), 9):
        flagged = risk >= curve.thresholds[point]
        wanted = metrics.precision_recall_fscore_support(positive, flagged, average="binary")[:3]
        assert (curve.precision[point], curve.recall[point], curve.f1[point]) == pytest.approx(wanted)
        assert curve.false_positive_rate[point] == pytest.approx(flagged[~positive].mean())


def test_intervals_match_resampling_the_posts():
    model, data = noisy(list("abc"), posts=300)
    true, predicted = (np.unique(labels, return_inverse=True)[1] for labels in (data.labels, answers(model, data)[0]))
    resamples = np.random.default_rng(1).integers(300, size=(400, 300))
    scores = [metrics.f1_score(true[rows], predicted[rows], average="macro") for rows in resamples]
    result = evaluate(model, data)
    assert result.intervals["macro_f1"] == pytest.approx(np.quantile(scores, [0.025, 0.975]), abs=0.012)
    assert result == evaluate(model, data) != evaluate(model, data, seed=1)


@pytest.mark.parametrize(("count", "total"), [(0, 20), (3, 7), (50, 50), (120, 1000)])
def test_a_rate_has_wilsons_interval(count, total):
    assert Rate.of(count, total).interval == pytest.approx(
        tuple(binomtest(count, total).proportion_ci(method="wilson"))
    )


def test_absent_classes_are_undefined_and_json_has_no_nan():
    model = Lookup(["clean", "hate", "spam"], [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]])
    result = evaluate(model, Dataset(["0", "0", "1"], ["clean"] * 3), prevalence=0.1)
    assert result.macro_f1 == pytest.approx(metrics.f1_score([0, 0, 0], [0, 0, 1], average="macro"))
    saved = json.loads(to_json(result.to_dict()))
    assert [saved["per_class"]["hate"][name] for name in ("precision", "recall", "curve")] == [0, None, None]
    assert saved["per_class"]["spam"]["f1"] is None
    assert saved["detection"]["flagged"]["expected_precision"] is None


def test_precision_at_a_prevalence_is_that_of_such_traffic():
    model = Lookup(["clean", "offensive"], [[0.9, 0.1], [0.1, 0.9]])
    harmful, harmless = ["1"] * 8 + ["0"] * 2, ["1"] + ["0"] * 9
    result = evaluate(model, Dataset(harmful + harmless, ["offensive"] * 10 + ["clean"] * 10), prevalence=0.02)
    traffic = evaluate(model, Dataset(harmful + harmless * 49, ["offensive"] * 10 + ["clean"] * 490))
    flagged = result.detection.flagged
    assert flagged.expected_precision == pytest.approx(traffic.per_class["offensive"].precision)
    assert flagged.expected_precision_range[0] < flagged.expected_precision < flagged.expected_precision_range[1]


def test_decisions_are_the_models_own(undefended, sample_parts):
    test = sample_parts[1]
    decided, harmful = undefended.decide(test.texts), np.array(test.labels) == "offensive"
    decisions = evaluate(undefended, test).detection.decisions
    assert list(decisions) == ["allow", "review", "block"]
    for name, outcome in decisions.items():
        assert outcome.harmful.count == (decided[harmful] == name).sum()
        assert outcome.harmless.count == (decided[~harmful] == name).sum()
    other = evaluate(undefended, test, harmful=["clean"])
    assert (other.harmful, other.detection.decisions, undefended.harmful_) == (["clean"], {}, ["offensive"])


def test_each_group_is_evaluated_as_if_alone():
    model, data = noisy(["clean", "offensive"])
    groups = evaluate(model, data, by="dialect").groups
    assert sorted(name.lower() for name in groups) == ["(empty)", "egypt", "gulf"]
    alone = evaluate(model, data.take(np.flatnonzero(np.array(data.column("dialect")) == "egypt")))
    assert (groups["egypt"].per_class, groups["egypt"].detection) == (alone.per_class, alone.detection)


def test_errors_come_most_confident_first():
    model = Lookup(["a", "b"], [[0.4, 0.6], [0.9, 0.1], [0.05, 0.95]])
    errors = evaluate(model, Dataset(["0", "1", "2"], ["x"] * 3), label_map={"x": "a"}).errors
    assert [(error.id, error.label, error.predicted) for error in errors] == [(2, "a", "b"), (0, "a", "b")]


@pytest.mark.parametrize(
    ("classes", "settings", "message"),
    [
        (["clean", "hate"], {"prevalence": 2}, "between 0 and 1"),
        (["neg", "pos"], {"prevalence": 0.1}, "no class is harmful"),
        (["neg", "pos"], {"by": "text"}, "the limit is 200"),
        (["neg", "pos"], {"by": "country"}, "dialect"),
        (["neg", "pos"], {"false_positive_rates": [5]}, "share from 0 to 1"),
    ],
)
def test_bad_settings_are_refused(classes, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(*noisy(classes), **settings)


@pytest.mark.parametrize(("stopped", "broken"), [(10, False), (14, False), (30, True)])
def test_a_budget_is_broken_only_beyond_chance(stopped, broken):
    model = ghirbal.load(Lookup(["clean", "offensive"], [[0.9, 0.1], [0.6, 0.4]]))
    posts = Dataset(["1"] * stopped + ["0"] * (100 - stopped), ["clean"] * 100)
    assert evaluate(model, posts).detection.budgets == {}
    model.policy_ = replace(model.policy_, review_above=0.3, block_above=0.9)
    verdict = evaluation_verdict(evaluate(model, posts), None, Subject("ready", "posts.csv"))
    assert verdict.worse == ["Harmless posts stopped: 30.0%, against a budget of 10%."] * broken
    assert ("ghirbal calibrate ready posts.csv -o" in verdict.advice) == broken


def test_each_category_has_figures_and_a_curve_from_the_posts_where_it_is_known():
    rows = np.arange(120)
    insult, threat = rows % 3 == 0, rows % 4 == 0
    texts = [
        f"يوم جميل {row} {'حمار' * a} {'سأقتلك' * b}"
        for row, a, b in zip(rows, insult.tolist(), threat.tolist(), strict=True)
    ]
    labels = np.where(insult | threat, "harmful", "harmless").tolist()
    model = ghirbal.train(
        Dataset(texts, labels, categories={"insult": insult * 1.0, "threat": threat * 1.0}), defended=False
    )
    truth = {"Insult": np.where(rows < 30, np.nan, insult | (rows == 31)), "threat": threat * 1.0, "slur": insult * 1.0}
    result = evaluate(model, Dataset(texts, labels, categories=truth))
    found = result.categories["Insult"]
    assert (found.recall.count, found.recall.total, found.precision.share) == (30, 31, 1)
    assert found.curve.roc_auc == pytest.approx(
        area(truth["Insult"][30:], model.classify(texts).categories["insult"][30:])
    )
    assert (result.categories["slur"].stopped.share, result.categories["slur"].curve) == (1, None)
    assert list(main_curves(result)) == ["harmful", "Insult", "threat"]


def test_each_harmful_class_has_a_curve_and_a_group_of_one_class_no_macro_f1():
    result = evaluate(*noisy(["clean", "abusive", "hate"]), by="label")
    assert list(main_curves(result)) == ["any harmful class", "abusive", "hate"]
    table = group_table(result)
    assert {row[table.header.index("Macro-F1")] for row in table.rows} == {"–"}


class FlagsUnless:
    classes_ = ("clean", "offensive")

    def __init__(self, *harmless):
        self.harmless = set(harmless)

    def predict_proba(self, texts):
        return [[0.9, 0.1] if self.harmless.issuperset(text.split()) else [0.1, 0.9] for text in texts]


def test_everyday_disguises_find_the_word_that_offends_and_count_all_harmful_posts():
    posts = ["صباح الخير يا جماعة هذا يهودي جدا", "صباح الخير"]
    exact = check_everyday(ghirbal.load(FlagsOneWord(["clean", "hate"])), posts).to_dict()
    assert (exact["undisguised"]["share"], exact["persistent_person"]["share"]) == (0.5, 0)
    wary = check_everyday(ghirbal.load(FlagsUnless("صباح", "الخير")), posts).to_dict()
    assert [rate["share"] for rate in wary.values()] == [0.5, 1, 0.5]


class FlagsOneWord:
    def __init__(self, classes):
        self.classes_ = classes

    def predict_proba(self, texts):
        return [[0.0, 1.0] if "يهود" in text else [1.0, 0.0] for text in texts]


def test_fairness_finds_a_model_that_flags_a_groups_name():
    check = bundled("group-check")
    naming = [(text, label) for text, label in zip(check.texts, check.labels, strict=True) if "يهود" in text]
    result = check_fairness(FlagsOneWord(["clean", "hate"]))
    assert result.wrongly_flagged == [text for text, label in naming if label == "harmless"] != []
    assert result.overall.false_positives.count == result.overall.mentions.count + result.overall.counter_speech.count
    assert result.overall.false_positives.total == check.labels.count("harmless")
    assert result.overall.attacks_caught.count == len(naming) - len(result.wrongly_flagged)
    assert result.groups["religion"].mentions.count > result.groups["women"].mentions.count
    assert check_fairness(FlagsOneWord(["negative", "positive"])) is None


def test_the_command_prints_json_and_writes_a_report(cli, undefended, sample_parts, tmp_path):
    test, model, data = sample_parts[1], tmp_path / "model", tmp_path / "test.jsonl"
    undefended.save(model)
    rows = zip(test.texts, test.labels, test.column("dialect"), strict=True)
    data.write_text("\n".join(json.dumps({"text": a, "label": b, "dialect": c}) for a, b, c in rows))
    printed = json.loads(cli("evaluate", model, data, "--json", "-o", tmp_path / "out").out)
    assert printed["accuracy"] == undefended.score(test.texts, test.labels)
    assert printed.items() <= json.loads((tmp_path / "out/report.json").read_bytes()).items()
    shown = cli("evaluate", model, data, "--by", "dialect", "--prevalence", 0.02)
    assert shown.code == 0
    assert all(part in shown.out for part in ("msa", "Block", "2% of traffic", "model-labelled"))
