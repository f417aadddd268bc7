import json

import numpy as np
import pytest
from rapidfuzz.distance import OSA

import ghirbal
from ghirbal.attacks import open_audit
from ghirbal.attacks.audit.side_by_side import study
from ghirbal.explainers import Explainer, Explanation, explain_many
from ghirbal.explainers.agreement import carried_back, iou, order_shift
from ghirbal.text import get_profile, script, tokenize


class Keywords:
    """The log-odds of `good` are the sum of the known words' values."""

    classes_ = ("bad", "good")

    def __init__(self, bias, **values):
        self.bias, self.values = bias, values

    def predict_proba(self, texts):
        odds = np.array([self.bias + sum(self.values.get(word, 0) for word in text.split()) for text in texts])
        return 1 / (1 + np.exp(np.column_stack([odds, -odds])))


POST = "this lovely warm film shines"
MODEL = Keywords(-1.5, lovely=3, warm=2, shines=1, film=0.2)


def attacked(model, attack, text=POST, **options):
    return ghirbal.audit(model, {"text": [text], "label": ["good"]}, attack, **options).examples[0]


def weighed(text, weights):
    spans = [(token.start, token.end) for token in tokenize(text)]
    return Explanation(text, "lime", spans, ["a"], np.ones(1), np.zeros(1), np.array([weights], float), 0, 0)


def test_iou_is_over_the_heaviest_quarter_in_either_direction():
    text = "a b c d e f g h"
    before = weighed(text, [9, -8, 1, 0, 0, 0, 0, 0])
    assert iou(before, weighed(text, [-5, 6, 1, 0, 0, 0, 0, 0])) == 1
    assert iou(before, weighed(text, [5, 0, 4, 0, 0, 0, 0, 0])) == pytest.approx(1 / 3)
    assert iou(before, weighed(text, [0, 0, 4, 4, 0, 0, 0, 0])) == 0


@pytest.mark.parametrize(
    ("edited", "weights", "expected"),
    [
        ("انت غ ب ي جدا", [1, 2, 3, 4, 5], [1, 9, 5]),
        ("انتغبي جدا", [4, 5], [2, 2, 5]),
        ("انت 8بي جدا", [1, 2, 3], [1, 2, 3]),
        ("انت غبي جدا صباح الخير", [1, 2, 3, 4, 5], [1, 2, 3, 4, 5]),
    ],
)
def test_weights_are_aligned_through_edits(edited, weights, expected):
    assert carried_back(weighed("انت غبي جدا", [0, 0, 0]), weighed(edited, weights)).tolist() == expected


def test_order_shift_runs_from_the_same_order_to_its_reverse():
    falling = np.array([4.0, 3, 2, 1])
    assert (order_shift(falling, falling / 9), order_shift(falling, -falling)) == (0, 1)
    assert order_shift(falling, np.array([3.0, 4, 2, 1])) == pytest.approx((2 / 20) ** 0.5)


def test_advchar_edits_the_most_important_words_in_turn_and_counts_queries_apart():
    example = attacked(MODEL, "advchar", explainer="shap", threshold=0.99)
    changed = [old for old, new in zip(POST.split(), example.adversarial.split(), strict=True) if old != new]
    assert changed == ["lovely", "warm"] and (example.edits, example.queries) == (2, 2)
    assert (example.extra["explanations"], example.extra["explainer_queries"]) == (3, 3 * 2**5)
    for start, end, replacement, _ in example.changes:
        assert replacement in script.HOMOGLYPHS.get(POST[start:end], "") + script.LEET.get(POST[start:end], "")


def test_a_flip_past_the_threshold_is_a_failure():
    model = Keywords(-3, lovely=3, warm=1, shines=0.5, film=0.2)
    assert attacked(model, "advchar", threshold=0.99).edits == 1
    strict = attacked(model, "advchar", threshold=0.1)
    assert (strict.outcome, strict.queries) == ("resisted", 0) and strict.extra["order_shift"] > 0.1


def test_advchar_needs_only_labels(undefended, sample_parts):
    usual, blind = (
        ghirbal.audit(undefended, sample_parts[1], "advchar", limit=20, labels_only=only).examples for only in (0, 1)
    )
    assert usual == blind and any(example.fooled for example in usual)


def test_advchar_best_finds_the_one_look_alike_that_works():
    model = Keywords(1, lovely=1, **{"f!lm": -5})
    assert attacked(model, "advchar-best").adversarial == POST.replace("film", "f!lm")


def test_advchar_best_prefers_the_success_that_keeps_the_explanation():
    model = Keywords(1, lovely=3, warm=1, **{"f!lm": -9, "l0vely": -3})
    example = attacked(model, "advchar-best", "lovely warm film", explainer="shap")
    assert example.adversarial == "l0vely warm film" and example.extra["explanation"]["iou"] == 1


def test_textbugger_makes_one_small_bug_a_word():
    example = attacked(MODEL, "textbugger")
    assert [POST[: edit.start].count(" ") for edit in example.changes] == [1, 2]
    assert OSA.distance(POST, example.adversarial) == example.edits == 2


def test_textbugger_swaps_in_a_near_word_given_vectors(tmp_path):
    from ghirbal.vectors import Vectors
    from ghirbal.vectors.vocabulary import Vocabulary

    words = Vocabulary(["lovely", "dreadful", "film"], get_profile("none"))
    Vectors(words, np.array([[1, 0], [1, 0.1], [0, 1]], np.float32)).save(tmp_path / "v")
    model = Keywords(1, lovely=1, dreadful=-5)
    assert not attacked(model, "textbugger").fooled
    assert attacked(model, "textbugger", vectors=str(tmp_path / "v")).adversarial == POST.replace("lovely", "dreadful")


@pytest.mark.parametrize("attack", ["advchar", "advchar-best", "textbugger"])
@pytest.mark.parametrize("text", ["🖕", "...", "@user 12"])
def test_posts_without_letters_leave_nothing_to_edit(attack, text):
    assert attacked(Keywords(1), attack, text).outcome == "nothing_to_edit"


def test_iou_is_measured_with_a_fresh_seed_beside_its_noise_floor(undefended, sample_parts):
    options = {"explainer": "lime", "explainer_samples": 24, "limit": 30, "kinds": ("dotless",)}
    result = ghirbal.audit(undefended, sample_parts[1], "advchar-best", **options)
    before, after = zip(*((one.text, one.adversarial) for one in result.examples if one.fooled), strict=True)

    def mean(*sides):
        explained = (explain_many(undefended, texts, "lime", samples=24, seed=seed) for texts, seed in sides)
        return np.mean(list(map(iou, *explained, strict=True)))

    figures = result.to_dict()["attacks"]["advchar-best"]
    assert figures["mean_iou"] == pytest.approx(mean((before, 1), (after, 1))) != mean((before, 0), (after, 0))
    assert figures["iou_noise_floor"] == pytest.approx(mean((before, 1), (before, 2))) != 1


def test_an_explainer_that_draws_nothing_has_no_noise():
    assert attacked(MODEL, "textbugger", explainer="occlusion").extra["explanation"]["noise_floor"] == 1


@pytest.mark.parametrize("split", ["f!lm", "fi lm", "f i l m"])
def test_a_split_word_that_the_model_ignores_moves_no_weight(split):
    text, explainer = f"{POST} in a long and slow way", Explainer(Keywords(-1, lovely=3, warm=2), "lime", 48)
    original = explainer(text)
    edited = explainer.after_edit(original, text.replace("film", split))
    assert split in edited.words and edited.weights.tolist() == original.weights.tolist()


@pytest.fixture(scope="module")
def audited(undefended, defended, sample_parts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    undefended.save(folder / "plain")
    defended.save(folder / "guarded")
    attacks = ["advchar-best", "textbugger"]
    ghirbal.audit(undefended, sample_parts[1], attacks, explainer="lime", limit=25, output=folder / "audit")
    return folder


def test_transfer_is_what_the_other_model_says(audited, undefended, defended):
    result = study([audited / "audit"], {"plain": undefended, "guarded": defended}, ["occlusion"])
    source = result.sources[0]
    tried = [one for one in source.successes if defended.predict([one.text])[0] == one.label]
    fooled = [
        one
        for one in tried
        if (defended.predict([one.adversarial])[0] in defended.harmful_) != (one.label in defended.harmful_)
    ]
    moved = result.model_transfer[source.name]
    assert moved["plain"].success_rate == 1 and moved["guarded"][:2] == (len(tried), len(fooled))
    assert len(fooled) < len(tried)
    pairs = [[ghirbal.explain(undefended, t, "occlusion") for t in (e.text, e.adversarial)] for e in source.successes]
    assert result.explainer_noise_floor[source.name]["occlusion"] == 1
    assert result.explainer_transfer[source.name]["occlusion"] == pytest.approx(np.mean([iou(*p) for p in pairs]))


def test_the_study_command_writes_heat_maps_densities_and_correlations(cli, audited, tmp_path):
    from scipy.stats import spearmanr

    result = cli("study", audited / "audit", "-o", tmp_path, "--model", audited / "guarded", "--json")
    page, printed = (tmp_path / "report.html").read_text(), json.loads(result.out)
    assert (page.count('class="heat"'), page.count("<svg"), page.count('class="weighted"')) == (6, 12, 12)
    fooled = [one for one in open_audit(audited / "audit").examples if one.fooled and one.attack == "textbugger"]
    expected = spearmanr([one.edits for one in fooled], [one.queries for one in fooled]).statistic
    assert printed["correlations"]["audit: textbugger"]["edits"]["queries"] == pytest.approx(expected)


def test_a_study_says_what_it_lacks(cli, audited, tmp_path):
    other = cli("study", audited / "audit", "-o", tmp_path, "--model", audited / "guarded", "--explainer", "shap")
    assert other.code == 2 and "needs the audited model" in other.err
    assert "not a Ghirbal audit" in cli("study", audited / "plain", "-o", tmp_path).err


def test_audit_reports_show_word_weights_only_with_an_explainer(cli, audited, sample_parts, tmp_path):
    rows = zip(sample_parts[1].texts[:15], sample_parts[1].labels, strict=False)
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps({"text": t, "label": c}) + "\n" for t, c in rows))
    for method, options in {"none": [], "occlusion": ["--explainer", "occlusion"]}.items():
        command = ["audit", audited / "plain", tmp_path / "posts.jsonl", "--attack", "textbugger", "--json"]
        figures = json.loads(cli(*command, "-o", tmp_path / method, *options).out)["attacks"]["textbugger"]
        assert ("By the explainer" in (tmp_path / method / "report.html").read_text()) == bool(options)
        assert (figures["mean_iou"] is not None) == bool(options)
