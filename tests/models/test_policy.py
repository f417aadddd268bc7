import numpy as np
import pytest
from sklearn.metrics import f1_score

from ghirbal.estimators.scores import softmax
from ghirbal.models.calibration import fit_policy
from ghirbal.models.policy import Policy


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
