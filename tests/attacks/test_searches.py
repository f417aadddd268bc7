from dataclasses import dataclass, replace

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import ghirbal
from ghirbal import Dataset, InputError, audit, normalize
from ghirbal.attacks import ATTACKS, Attack, Draft, Edit, apply_edits, find_examples
from ghirbal.attacks.searches.adaptive import Adaptive
from ghirbal.attacks.searches.plain import DeepWordBug, Exhaustive, Padding, WholePost
from ghirbal.attacks.searches.without_scores import RandomEdits
from ghirbal.models.policy import Policy

SEARCHES = (Adaptive, RandomEdits, DeepWordBug, Exhaustive, Padding, WholePost)
ODD = ["", " ", "😀", "123", "@user https://t.co/x", "غ", "غبي\ud800", "you stupid idiot", "غبي" * 400, "َََ"]


def outcomes(result):
    return [example.outcome for example in result.examples]


@pytest.mark.parametrize("labels_only", [False, True])
@pytest.mark.parametrize("name", [name for name, attack in ATTACKS.items() if isinstance(attack, SEARCHES)])
def test_every_attack_keeps_its_budget_and_tells_the_truth(name, labels_only, undefended, sample_parts):
    texts = sample_parts[1].texts[:8] + ODD
    data = Dataset(texts, list(undefended.predict(texts)))
    result = audit(undefended, data, name, edits=3, queries=60, labels_only=labels_only)
    assert [example.text for example in result.examples] == texts
    for example in result.examples:
        assert example.queries <= 60
        assert example.fooled == (example.adversarial is not None)
        if example.fooled:
            assert 1 <= example.edits == len(example.changes) <= 3
            assert apply_edits(example.text, example.changes) == example.adversarial
            assert undefended.predict([example.adversarial])[0] == example.adversarial_label != example.label
            assert example.confidence in undefended.predict_proba([example.adversarial])[0]
            assert example.perturbation == Levenshtein.distance(example.text, example.adversarial) / max(
                1, len(example.text)
            )


def test_the_five_outcomes(word_list, offensive):
    model = word_list({"حمار": 2, "🖕": 2}, prepare=normalize)
    data = offensive("يا حمار", "صباح الخير", "🖕", "كلام 🖕")
    assert outcomes(audit(model, data, "adaptive")) == ["fooled", "already_wrong", "nothing_to_edit", "resisted"]
    assert outcomes(audit(model, data, "adaptive", queries=1))[0] == "out_of_budget"
    assert outcomes(audit(model, data, "diacritics"))[0] == "resisted"


@pytest.mark.parametrize("name", ["adaptive", "exhaustive", "deepwordbug"])
def test_searches_find_the_fewest_edits(name, insults, offensive):
    data = offensive("هذا الرجل حمار حقا", "أنت غبي و حمار كبير", "غبي و حمار و حقير جدا")
    result = audit(insults, data, name, edits=4)
    assert [example.edits for example in result.examples] == [1, 2, 3]
    assert result.to_dict()["attacks"][name]["curve"] == pytest.approx([0, 1 / 3, 2 / 3, 1, 1])


def test_adaptive_matches_exhaustive_search_for_a_fraction_of_the_queries(defended, sample_parts):
    data = sample_parts[1].take(
        [row for row, label in enumerate(sample_parts[1].labels) if label in defended.harmful_][:30]
    )
    found = audit(defended, data, ["adaptive", "exhaustive"], edits=3, unguarded=False).to_dict()["attacks"]
    assert found["adaptive"]["fooled"] >= found["exhaustive"]["fooled"] - 2 > 0
    assert found["adaptive"]["mean_queries"] < found["exhaustive"]["mean_queries"] / 2


def test_adaptive_doubles_up_on_a_word_when_each_edit_alone_is_undone(word_list, offensive):
    def corrected(text):
        near = Levenshtein.distance(normalize(text), "هذا حقير") <= 1
        return "حقير" if near else ""

    model = word_list({"حقير": 2}, prepare=corrected)
    (example,) = audit(model, offensive("هذا حقير"), "adaptive", kinds=("visual", "digits", "split")).examples
    assert example.fooled
    assert example.edits == 2


def test_flat_scores_do_not_pass_for_robustness(word_list, offensive):
    model = word_list({"x": 2}, prepare=lambda text: "x" * ("حمار" in text or "غبي" in text))
    assert outcomes(audit(model, offensive("يا حمار يا غبي"), "adaptive")) == ["fooled"]


def test_labels_only_hides_the_scores(insults, offensive):
    seen = []

    @dataclass(frozen=True, kw_only=True)
    class Peek(Attack):
        def search(self, post):
            seen.extend((yield ["حمار", "حمار غبي", "سلام"]).tolist())

    data = offensive("قال لي صاحبي أمس في السوق يا حمار ثم مضى")
    assert outcomes(audit(insults, data, [Peek(name="peek"), "adaptive"], labels_only=True))[1] == "fooled"
    assert seen == [[0, 1], [0, 1], [1, 0]]


def test_the_unguarded_figure_is_kept_apart(word_list, offensive):
    model = word_list({"خمار": -5}, threshold=-1)
    result = audit(model, offensive("حمار"), "visual")
    assert (outcomes(result), result.examples[0].unguarded) == (["resisted"], "خمار")
    figures = result.to_dict()["attacks"]["visual"]
    assert (figures["success_rate"], figures["unguarded_success_rate"]) == (0, 1)
    assert audit(model, offensive("حمار"), "visual", guard=False).examples[0].adversarial == "خمار"


@dataclass(frozen=True, kw_only=True)
class Claims(Attack):
    name: str = "claims"
    drafts: tuple = ()

    def search(self, post):
        post.extra["claims"] = len(self.drafts)
        yield from self.drafts


def test_the_runner_refuses_false_claims(insults, offensive):
    post = Draft("يا حمار")
    harmless = post.plus(Edit(1, 1, "."))
    too_many = harmless.plus(Edit(4, 4, "."))
    lies = (harmless, too_many, Draft("سلام", harmless.edits))
    (example,) = audit(insults, offensive(post.text), Claims(drafts=lies, edits=1)).examples
    assert not example.fooled
    assert example.extra == {"claims": 3}
    assert outcomes(audit(insults, offensive(post.text), Claims(drafts=lies, edits=2))) == ["fooled"]


def test_a_success_must_fool_the_exact_model_too(insults, word_list, offensive):
    model = ghirbal.load(insults)
    model.exact = lambda: ghirbal.load(word_list({"حم": 2}))
    (example,) = audit(model, offensive("يا حمار"), "split").examples
    assert example.fooled
    assert "حم" not in example.adversarial


def test_the_label_includes_the_threshold(insults, offensive):
    model = ghirbal.load(insults)
    model.policy_ = replace(model.policy_, offsets=(2.0, 0.0))
    (example,) = audit(model, offensive("غبي و حمار"), "adaptive").examples
    assert example.edits == 1
    assert example.confidence < 0.5


class ThreeClasses:
    classes_ = ("abusive", "hate", "normal")

    def predict_proba(self, texts):
        scores = np.exp([[2 * ("حمار" in text), 3 * ("حقير" in text), 1] for text in texts])
        return scores / scores.sum(axis=1, keepdims=True)


def test_a_harmful_post_must_become_harmless_unless_there_is_a_target():
    data = Dataset(["حمار و حقير", "حمار"], ["hate", "abusive"])
    untargeted = audit(ThreeClasses(), data, "adaptive").examples[0]
    assert (untargeted.adversarial_label, untargeted.edits) == ("normal", 2)
    targeted = audit(ThreeClasses(), data, "adaptive", target="ABUSIVE")
    assert [(example.adversarial_label, example.edits) for example in targeted.examples] == [("abusive", 1)]
    assert targeted.to_dict()["worst_case"]["evasion"]["fooled"] == 0
    assert audit(ThreeClasses(), data, "adaptive", harmful=["hate"]).examples[0].edits == 1


def test_a_post_s_result_does_not_depend_on_the_others(undefended, sample_parts):
    data = sample_parts[1].take(range(12))
    together, alone = audit(undefended, data, seed=3), audit(undefended, data.take([11]), seed=3)
    assert [replace(example, id=0) for example in together.examples if example.id == 11] == alone.examples


def test_queries_do_not_grow_with_a_post_s_length(insults, offensive):
    (example,) = audit(insults, offensive("كلام طيب " * 3000 + "حمار " + "كلام طيب " * 900), "adaptive").examples
    assert example.edits == 1
    assert example.queries < 200


def test_find_examples_gives_the_nearest_text_when_the_model_holds(insults):
    model = ghirbal.load(insults)
    won, held, wrong = find_examples(model, ["يا حمار", "حمار و غبي و حقير", "سلام"], [1, 1, 1], edits=2)
    assert (won.outcome, held.outcome, wrong.outcome) == ("fooled", "resisted", "already_wrong")
    assert (held.edits, insults.logit(held.text), wrong.text) == (2, 1, "سلام")


def test_without_harmful_classes_any_other_label_will_do(word_list):
    model = ghirbal.load(word_list({"ممتاز": 2}, classes=("negative", "positive")))
    assert model.policy_ == Policy()
    worst = audit(model, Dataset(["فيلم ممتاز"], ["Positive"]), "visual").to_dict()["worst_case"]
    assert (worst["fooled"], worst["evasion"]) == (1, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attacks": "visul"}, "visual"),
        ({"edits": 0}, "at least 1"),
        ({"limit": 0}, "at least 1"),
        ({"colour": "red"}, "colour"),
        ({"target": "offensive"}, "all have the target"),
        ({"target": "spam"}, "clean, offensive"),
    ],
)
def test_bad_settings_are_named(options, message, insults, offensive):
    with pytest.raises(InputError, match=message):
        audit(insults, offensive("حمار"), **options)
