import numpy as np
import pytest

import ghirbal
from ghirbal.models import create

torch = pytest.importorskip("torch")

ODD = ["", " ", "😀", "حمار", "كتاب " * 300 + "حمار", "\ud800", "بيت جميل في يوم"]
VARIANTS = [
    ("cnn-bilstm", {"filters": [16, 8, 8]}),
    ("cnn-bilstm", {"filters": [8], "attention": "multi-head", "lstm_layers": 2, "decay": "step"}),
    ("cnn", {"filters": [16, 8], "kernels": 6, "optimizer": "rmsprop", "learning_rate": 0.005}),
    ("lstm", {"epochs": 15}),
    ("bilstm", {}),
]


@pytest.fixture(scope="module")
def model(posts, small):
    return create("cnn-bilstm", **small, filters=[16, 8, 8]).fit(posts.texts, posts.labels)


@pytest.mark.parametrize(("kind", "settings"), VARIANTS)
def test_learns_and_ignores_padding_and_saves(kind, settings, posts, small, tmp_path):
    model = create(kind, **small | settings).fit(posts.texts, posts.labels)
    assert model.score(posts.texts, posts.labels) > 0.9
    windows = [(2,), (3, 2, 4), tuple(range(2, 12)) * 3]
    with torch.no_grad():
        alone = torch.cat([model.estimator.reader_.forward([window]) for window in windows])
        torch.testing.assert_close(model.estimator.reader_.forward(windows), alone, atol=1e-4, rtol=0)
    model.save(tmp_path / "model")
    loaded = ghirbal.load(tmp_path / "model")
    assert loaded.kind == kind
    assert np.isfinite(model.predict_proba(ODD)).all()
    np.testing.assert_array_equal(loaded.predict_proba(ODD), model.predict_proba(ODD))


def test_a_block_is_a_dilated_convolution():
    from ghirbal.estimators.recurrent.network import Block

    block, words = Block(5, 7, kernel=5, dilation=2, pool=1), torch.randn(2, 11, 5)
    weight = block.convolution.weight.reshape(7, 5, 5).transpose(1, 2)
    found = torch.conv1d(words.transpose(1, 2), weight, block.convolution.bias, padding="same", dilation=2).relu()
    features, strongest = block(words, torch.ones(2, 11, 1))
    torch.testing.assert_close(features, found.transpose(1, 2) + block.shortcut(words))
    torch.testing.assert_close(strongest, found.amax(2))


def test_the_two_directions_are_torchs_packed_bilstm():
    from ghirbal.estimators.recurrent.network import Recurrent

    ours, theirs = Recurrent(4, 3, True), torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    words, lengths = torch.randn(2, 6, 4), torch.tensor([6, 2])
    packed, (last, _) = theirs(torch.nn.utils.rnn.pack_padded_sequence(words, lengths, batch_first=True))
    states, summary = ours(words, lengths)
    torch.testing.assert_close(states[1, :2], torch.nn.utils.rnn.pad_packed_sequence(packed, True)[0][1, :2])
    torch.testing.assert_close(summary, torch.cat(list(last), dim=1))


def test_the_seed_decides(model, posts):
    same, other = (
        create(model.kind, **model.get_params() | {"seed": s}).fit(posts.texts, posts.labels) for s in (0, 1)
    )
    np.testing.assert_array_equal(same.predict_proba(ODD), model.predict_proba(ODD))
    assert not np.allclose(other.predict_proba(ODD), model.predict_proba(ODD))


def test_a_word_beyond_the_window_still_counts(model):
    assert model.predict(["كتاب بيت " * 200 + "حمار", "كتاب بيت " * 200]).tolist() == ["offensive", "clean"]


def test_weights_land_on_raw_words(model):
    text = "في الكتاب 😀 والحِمار جميل"
    attention = ghirbal.explain(model, text, method="attention")
    weights = dict(zip(attention.words, attention.weights, strict=True))
    assert weights["في"] == weights["😀"] == 0
    assert sum(weights.values()) == pytest.approx(1)
    saliency = ghirbal.explain(model, text, method="saliency")
    assert saliency.words[np.argmax(saliency.weights)] == "والحِمار"


def test_a_word_that_only_the_vectors_know_is_read_like_its_neighbour(posts, small, tmp_path):
    from ghirbal.text import get_profile
    from ghirbal.vectors import Vectors, Vocabulary

    words = [*sorted({word for text in posts.texts for word in text.split()}), "بغل"]
    matrix = np.random.default_rng(0).normal(size=(len(words), 12)).astype(np.float32)
    matrix[-1] = matrix[words.index("حمار")]
    Vectors(Vocabulary(words, get_profile("default")), matrix).save(tmp_path / "vectors")
    model = ghirbal.train(posts, "cnn", **small | {"learning_rate": 0.003}, vectors=tmp_path / "vectors")
    model.save(tmp_path / "model")
    (tmp_path / "vectors").rename(tmp_path / "gone")
    assert ghirbal.load(tmp_path / "model").predict(["بيت بغل", "بيت قمر"]).tolist() == ["offensive", "clean"]


def test_latin_words_stay_when_the_posts_are_not_arabic(posts, small):
    texts = [f"{'Awful' if label == 'offensive' else 'lovely'} film {row}" for row, label in enumerate(posts.labels)]
    model = create("cnn", **small).fit(texts, posts.labels)
    assert model.predict(["awful film", "lovely film"]).tolist() == ["offensive", "clean"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dropout": 1.5}, "dropout"),
        ({"epochs": "many"}, "epochs"),
        ({"filters": [8, 8, 8, 8]}, "4 blocks"),
        ({"optimizer": "lion"}, "rmsprop"),
        ({"attention": "multi-head", "heads": 7}, "7 heads"),
        ({"filters": [], "lstm_layers": 0, "attention": "none"}, "nothing reads"),
        ({"skip": "stemming"}, "stem"),
    ],
)
def test_bad_settings_are_named(settings, message, posts, small):
    with pytest.raises(ghirbal.InputError, match=message):
        ghirbal.train(posts, "cnn-bilstm", **small | settings)
