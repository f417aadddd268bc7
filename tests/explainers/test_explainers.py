import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ghirbal
from ghirbal.explainers import Drivers, Explainer, designs, explain_many
from ghirbal.explainers.words import Masker
from ghirbal.models import create
from ghirbal.text import get_profile, tokenize

MASKING = ["shap", "lime", "occlusion"]
ODD = {
    "غبي": ["غبي"],
    "🖕": ["🖕"],
    "أَنْتَ غَبِيٌّ جِدًّا": ["أَنْتَ", "غَبِيٌّ", "جِدًّا"],
    "شكرا يا John": ["شكرا", "يا", "John"],
    "غبي غبي": ["غبي", "غبي"],
    "يا👨‍👩‍👧غبي!": ["يا", "👨‍👩‍👧", "غبي"],
    "": [],
    " ؟! ": [],
}
VALUES = dict(zip("abcdefghijklmn", [2.5, -1.8, 1.2, 0.9, -0.7, 0.5, -0.3, 0.2, 0.1, 0, 0, -0.1, 0.4, -1], strict=True))
LETTERS = " ".join(VALUES)


class Scored:
    """A classifier whose second class has the probability `function(words)`."""

    classes_ = ("no", "yes")

    def __init__(self, function):
        self.function, self.calls = function, []

    def predict_proba(self, texts):
        self.calls.append(sum(map(len, texts)))
        yes = np.array([self.function(text.split()) for text in texts])
        return np.column_stack([1 - yes, yes])


def tangled(words):
    logit = sum(VALUES[word] for word in words) + 1.5 * ("b" in words and "c" in words) - 1
    return 1 / (1 + np.exp(-logit))


def package_shapley(model, words):
    import shap

    def value(masks):
        return model.predict_proba([" ".join(np.array(words)[mask > 0]) for mask in masks])[:, 1]

    explainer = shap.KernelExplainer(value, np.zeros((1, len(words))))
    return explainer.shap_values(np.ones(len(words)), nsamples=2 ** len(words), l1_reg=False, silent=True)


@pytest.mark.parametrize("method", [*MASKING, "saliency"])
@pytest.mark.parametrize("text", ODD)
def test_odd_posts_are_explained_on_whole_words(defended, method, text):
    found = ghirbal.explain(defended, text, method)
    assert found.words == ODD[text] == [text[start:end] for start, end in found.spans]
    assert found.weights.shape == (len(found.words),) and np.isfinite(found.weights).all()
    assert found.label == defended.predict([text])[0]
    assert found.class_scores == pytest.approx(defended.predict_proba([text])[0])


@pytest.mark.parametrize("count", range(1, 7))
def test_shap_is_the_mean_gain_over_all_orders(undefended, count):
    words = ["انت", "غبي", "يا", "اخي", "غبي", "🖕"][:count]
    found = ghirbal.explain(undefended, " ".join(words))
    orders = list(permutations(range(count)))
    expected = np.zeros(count)
    for order in orders:
        steps = [" ".join(words[at] for at in sorted(order[:size])) for size in range(count + 1)]
        expected[list(order)] += np.diff(undefended.predict_proba(steps)[:, found.explained]) / len(orders)
    assert found.weights == pytest.approx(expected, abs=1e-6)
    assert found.base == pytest.approx(undefended.predict_proba([""])[0, found.explained])


def test_shap_agrees_with_the_shap_package():
    model, words = Scored(tangled), list(VALUES)
    short = ghirbal.explain(model, " ".join(words[:8])).of("yes")
    assert short.weights == pytest.approx(package_shapley(model, words[:8]), abs=1e-8)
    exact = package_shapley(model, words[:12])
    assert ghirbal.explain(model, " ".join(words[:12]), samples=4096).of("yes").weights == pytest.approx(
        exact, abs=1e-8
    )
    assert ghirbal.explain(model, " ".join(words[:12])).of("yes").weights == pytest.approx(exact, abs=0.015)


def test_lime_agrees_with_the_lime_package():
    from lime.lime_text import LimeTextExplainer

    model = Scored(tangled)
    theirs = LimeTextExplainer(random_state=0).explain_instance(LETTERS, model.predict_proba, num_features=99)
    expected = [dict(theirs.as_list())[word] for word in VALUES]
    ours = ghirbal.explain(model, LETTERS, "lime", samples=5000).of("yes")
    assert ours.weights == pytest.approx(expected, abs=0.015)
    assert ours.base == pytest.approx(theirs.intercept[1], abs=0.02)
    assert ghirbal.explain(model, LETTERS, "lime").of("yes").weights == pytest.approx(expected, abs=0.04)


def test_occlusion_is_the_loss_without_each_word():
    found = ghirbal.explain(Scored(tangled), LETTERS, "occlusion").of("yes")
    assert found.weights == pytest.approx([tangled(VALUES) - tangled(set(VALUES) - {word}) for word in VALUES])


@given(st.integers(1, 130), st.sampled_from([16, 17, 100, 256]), st.integers(0, 3))
def test_shap_adds_up_and_recovers_additive_scores(count, samples, seed):
    words = [f"w{at}" for at in range(count)]
    model = Scored(lambda kept: 0.1 + sum(int(word[1:]) for word in kept) / 10_000)
    found = ghirbal.explain(model, " ".join(words), samples=samples, seed=seed).of("yes")
    assert found.class_bases + found.class_weights.sum(axis=1) == pytest.approx(found.class_scores)
    if 4 * count <= samples:
        assert found.weights == pytest.approx(np.arange(count) / 10_000, abs=1e-9)


@pytest.mark.parametrize("design", [designs.shap, designs.lime])
@pytest.mark.parametrize("words", [1, 2, 8, 9, 10, 33, 64])
def test_designs_spend_their_samples_on_distinct_masks(design, words):
    masks = design(words, 256, 0).masks
    assert len(np.unique(masks, axis=0)) == len(masks) == min(256, 2**words)


@given(st.text("غب ab😀,\n@\u064e\u200d", max_size=20), st.data())
def test_masking_leaves_exactly_the_kept_words(text, data):
    words = tokenize(text)
    masker = Masker(text, words)
    assert masker(np.ones((1, len(words)), bool)) == [text]
    plain = text.replace("@", "").replace("\u064e", "").replace("\u200d", "")
    words = tokenize(plain)
    mask = data.draw(st.lists(st.booleans(), min_size=len(words), max_size=len(words)))
    (masked,) = Masker(plain, words)(np.array([mask], bool))
    assert [word.text for word in tokenize(masked)] == [
        word.text for word, kept in zip(words, mask, strict=True) if kept
    ]


@pytest.mark.parametrize("method", MASKING)
def test_a_long_post_finds_its_one_bad_word_in_bounded_memory(method):
    words = ["الجو", "جميل", "اليوم", "هنا"] * 500
    words[1234] = "غبي"
    model = Scored(lambda kept: 0.9 if "غبي" in kept else 0.1)
    tracemalloc.start()
    found = ghirbal.explain(model, " ".join(words), method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.weights[1234] == pytest.approx(0.8, abs=0.02) and len(found.words) == 2000
    assert np.abs(np.delete(found.weights, 1234)).max() < 0.02
    assert peak < 30_000_000 and sum(model.calls) < 120 * len(found.text)


@pytest.mark.parametrize("method", MASKING)
def test_batches_share_calls_and_change_nothing(method):
    texts = [LETTERS[start:] for start in range(0, 20, 2)] + ["", " ".join([LETTERS] * 6)]
    model = Scored(tangled)
    together = explain_many(model, texts, method)
    *weighing, deciding = model.calls
    assert len(weighing) <= 2 and deciding == sum(map(len, texts))
    for text, found in zip(texts, together, strict=True):
        assert found.class_weights == pytest.approx(ghirbal.explain(model, text, method).class_weights)


def test_the_seed_decides_the_samples():
    first, again, other = (ghirbal.explain(Scored(tangled), LETTERS, "lime", seed=seed).weights for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize("disguise", ["غ ب ي", "غ.ب.ي", "غـبـي"])
def test_a_disguised_word_gets_its_weight_where_it_stands(defended, disguise):
    found, plain = (ghirbal.explain(defended, f"انت {word} جدا") for word in (disguise, "غبي"))
    assert found.words == ["انت", disguise, "جدا"]
    assert found.weights == pytest.approx(plain.weights) and found.top(1)[0][0] == disguise


def test_linear_saliency_adds_up_to_the_change_in_log_odds(sample_parts):
    labels = [label == sample_parts[0].labels[0] for label in sample_parts[0].labels]
    model = create("linear", defended=False).fit(sample_parts[0].texts, labels)
    found = ghirbal.explain(model, "انت غبي يا اخي يا غبي", "saliency")
    odds = [np.log(share / (1 - share)) for share in (found.score, found.base)]
    assert found.weights.sum() == pytest.approx(odds[0] - odds[1], abs=1e-4)
    assert found.top(1)[0][0] == "غبي"


def test_gradients_and_attention_land_on_the_raw_words():
    model = ghirbal.load(Scored(lambda kept: 0.9))
    model.profile_ = get_profile("default")
    pieces = [(0, 0), (0, 3), (4, 6), (6, 7), (7, 8)]
    model.estimator.internals = lambda: ("saliency", "attention")
    model.estimator.saliency = lambda text, at, task: (pieces, np.array([9, 1, 2, 3, 9]) * (1 if at else -1))
    model.estimator.attention_weights = lambda text, task: (pieces, np.array([0.3, 0.1, 0.2, 0.3, 0.1]))
    saliency = ghirbal.explain(model, "أَنْتَ   غَبِيٌّ!", "saliency")
    assert saliency.weights.tolist() == [1, 5] and saliency.of("no").weights.tolist() == [-1, -5]
    assert ghirbal.explain(model, "أَنْتَ   غَبِيٌّ!", "attention").weights == pytest.approx([0.1, 0.5])


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("a", {"method": "attention"}, "cannot give attention. It can be explained with: shap, lime, occlusion."),
        ("a", {"method": "magic"}, "Unknown method 'magic'"),
        ("a", {"samples": 3}, "from 16 to"),
        ("a", {"seed": -1}, "seed"),
        (["a"], {}, "explain_many"),
        ("a " * 20_001, {}, "20,001 words"),
    ],
    ids=range(6),
)
def test_bad_requests_name_the_remedy(text, settings, message):
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.explain(Scored(tangled), text, **settings)


def test_drivers_total_each_word_over_its_spellings():
    explainer = Explainer(Scored(lambda kept: 0.9 if {"أحمق", "احمق"} & set(kept) else 0.2))
    drivers = Drivers(explainer.model)
    for found in explainer.many(["يا أحمق", "انت أحمق", "احمق", "يا اخي"]):
        drivers.add(found)
    assert drivers.posts == {"no": 1, "yes": 3}
    assert drivers.top(1)["yes"] == [("أحمق", 3, pytest.approx(2.1))]
