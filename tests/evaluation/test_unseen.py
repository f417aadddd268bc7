from types import SimpleNamespace

import numpy as np
import pytest

import ghirbal
from ghirbal.attacks.audit.findings import Findings
from ghirbal.attacks.audit.verdict import audit_verdict
from ghirbal.evaluation.advice import evaluation_verdict
from ghirbal.experiments.compare.verdict import comparison_verdict
from ghirbal.models.seen import fingerprints_of
from ghirbal.pipeline import splitting

TEXTS = [
    f"{'يا غبي' if row % 2 else 'يا صديقي'} {letter * 2}ا{letter}و{letter}ي{letter}ا{letter}و"
    for row, letter in enumerate("بتثجحخدذرزسشصضطظعغفق")
]
POSTS = ghirbal.Dataset(TEXTS, ["clean", "offensive"] * 10, {"half": ["first"] * 10 + ["second"] * 10})
NOTE = "The ready model learned from 10 of the 20 posts, so they are left out."


class Flags:
    classes_ = ("clean", "offensive")

    def __init__(self, word):
        self.word = word

    def predict_proba(self, texts):
        return [(0.1, 0.9) if self.word in text else (0.9, 0.1) for text in texts]


def having_seen(rows):
    model = ghirbal.load(Flags("غبي"))
    model.seen_ = fingerprints_of(TEXTS[:rows])
    return model


def test_an_evaluation_and_an_audit_leave_seen_posts_out_and_say_so():
    result = ghirbal.evaluate(having_seen(10), POSTS, by="half")
    assert (result.posts, list(result.groups)) == (10, ["second"])
    audit = ghirbal.audit(having_seen(10), POSTS, "visual", limit=4)
    assert [example.id for example in audit.examples] == [10, 11, 12, 13]
    assert evaluation_verdict(result, None).sentences[0] == audit_verdict(Findings(audit), None).sentences[0] == NOTE


def test_a_file_of_seen_posts_is_measured_but_earns_no_advice_to_rely_on():
    result = ghirbal.evaluate(having_seen(19), POSTS)
    assert result.posts == 20 and evaluation_verdict(result, None).advice.startswith("Measure it on other posts")


def test_all_models_of_a_comparison_meet_the_same_unseen_posts():
    result = ghirbal.compare([Flags("حمار"), having_seen(10)], POSTS, attacks="visual")
    assert [entry.evaluation.posts for entry in result.models] == [10, 10]
    assert [one.worst_case.total for one in result.robustness.ranking] == [10, 10]
    assert [post.id for post in result.changes[0].posts] == [11, 13, 15, 17, 19]
    assert NOTE in comparison_verdict(result).sentences
    assert result.robustness.similarity["measure"] == "characters"


@pytest.mark.parametrize("given_apart", [False, True])
@pytest.mark.parametrize(("seen_of_20", "left_out"), [(10, True), (19, False)])
def test_the_main_job_tests_on_unseen_posts_if_there_are_enough(
    monkeypatch, sample_parts, given_apart, seen_of_20, left_out
):
    posts, test = sample_parts
    seen = {text for part in sample_parts for row, text in enumerate(part.texts) if row % 20 < seen_of_20}
    ready = SimpleNamespace(has_seen=lambda texts: np.array([text in seen for text in texts]))
    monkeypatch.setattr(splitting, "ready_model", lambda: ready)
    training, testing, found = splitting.parts_of(posts, test if given_apart else None, 0, knowledge=True)
    assert found.left_out == left_out == seen.isdisjoint(testing.texts)
    assert set(training.texts).isdisjoint(testing.texts)
    assert len(training) + (not given_apart) * len(testing) == len(posts)
    assert len(testing) >= len(posts) / 10
