import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_curve

import ghirbal
from ghirbal.data import sample
from ghirbal.estimators.scores import softmax
from ghirbal.models.calibration import fit_categories, fit_policy
from ghirbal.models.policy import RISK_SHARES, Policy


def drawn(rows, seed):
    """Overconfident, shifted logits, and the true probabilities that the labels were drawn from."""
    rng = np.random.default_rng(seed)
    true_logits = np.stack([np.zeros(rows), rng.normal(-2.5, 2, rows)], axis=1)
    chances = softmax(true_logits)
    return 3 * true_logits + [0, 4], (rng.random(rows) < chances[:, 1]).astype(int), chances


@pytest.fixture(scope="module")
def policy():
    logits, targets, _ = drawn(20_000, 0)
    return fit_policy(logits, targets, (1,), 0.1, 0.01)


def test_calibration_recovers_the_true_probabilities(policy):
    logits, _, chances = drawn(1000, 1)
    assert np.abs(policy.probabilities(logits) - chances).max() < 0.03


def test_the_threshold_beats_the_likeliest_class(policy):
    logits, targets, _ = drawn(50_000, 1)
    probabilities = policy.probabilities(logits)
    chosen, likeliest = policy.choose(probabilities), probabilities.argmax(axis=1)
    assert f1_score(targets, chosen, average="macro") > f1_score(targets, likeliest, average="macro") + 0.005


def test_budgets_hold_on_new_posts(policy):
    logits, targets, _ = drawn(50_000, 2)
    decisions = policy.decide(policy.probabilities(logits))[targets == 0]
    assert np.mean(decisions == "block") == pytest.approx(0.01, abs=0.003)
    assert np.mean(decisions != "allow") == pytest.approx(0.1, abs=0.01)


def test_too_few_posts_to_show_the_budget_block_nothing():
    logits, targets, _ = drawn(60, 0)
    assert "block" not in fit_policy(logits, targets, (1,), 0.1, 0.01).decide(np.array([[0.0, 1.0]]))


def test_decisions_agree_with_labels():
    rows = np.array([[0.6, 0.4], [0.4, 0.6]])
    assert Policy((1,), review_above=0.9, block_above=0.9).decide(rows).tolist() == ["allow", "review"]
    assert Policy((1,), review_above=0.1, block_above=0.1).decide(rows).tolist() == ["review", "block"]


@pytest.mark.parametrize("harmful", [(0,), (2,), (0, 3), (1, 2, 3)])
def test_a_given_threshold_labels_by_risk_with_any_number_of_classes(harmful):
    probabilities = np.random.default_rng(0).dirichlet(np.ones(4), 2000)
    probabilities[0] = np.where(np.isin(range(4), harmful), 0.3 / len(harmful), 0.7 / (4 - len(harmful)))
    probabilities[1:5] = np.eye(4)
    policy = Policy(harmful, offsets=(1.0, 0.0, -1.0, 0.5), harmful_from=0.3)
    risks = probabilities[:, list(harmful)].sum(axis=1).round(12)
    assert (np.isin(policy.choose(probabilities), harmful) == (risks >= 0.3)).all()


def test_the_threshold_is_a_saved_setting(tmp_path):
    posts = sample()
    ghirbal.train(posts, defended=False, threshold=0.05).save(tmp_path)
    model = ghirbal.load(tmp_path)
    found = model.classify([" ".join(text.split()[:2]) for text in posts.texts])
    assert (np.isin(found.labels, model.harmful_) == (found.risks >= 0.05)).all()
    for wrong in (0, 1.5, "high", True):
        with pytest.raises(ghirbal.InputError, match="between 0 and 1"):
            ghirbal.train(posts, defended=False, threshold=wrong)


def test_risk_quantiles_describe_new_posts_of_the_same_kind(policy):
    risks = policy.risk(policy.probabilities(drawn(20_000, 3)[0]))
    assert [np.mean(risks <= level) for level in policy.risk_quantiles] == pytest.approx(RISK_SHARES, abs=0.02)


def test_a_category_keeps_any_budget_and_has_the_best_f1():
    (logits, targets, _), (new_logits, new_targets, _) = drawn(20_000, 0), drawn(100_000, 1)
    policy = Policy(categories=fit_categories(logits[:, 1:], targets[:, None] * 1.0))
    assert Policy.from_dict(json.loads(json.dumps(policy.to_dict()))) == policy
    found = policy.category_probabilities(new_logits)[:, 0]
    for budget in (0.003, 0.01, 0.07, 0.5):
        assert np.mean(found[new_targets == 0] > policy.category_threshold(0, budget)) == pytest.approx(budget, rel=0.3)
    assert policy.category_threshold(0, 0) == policy.category_threshold(0, 1e-6) == 1
    precision, recall, _ = precision_recall_curve(new_targets, found)
    best = (2 * precision * recall / (precision + recall + 1e-12)).max()
    assert f1_score(new_targets, found > policy.category_threshold(0)) > best - 0.005
