import subprocess
import sys

import numpy as np
import pytest

import ghirbal
from ghirbal.text.packed import pack

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

SMALL = {"dim": 16, "channels": 16, "epochs": 3, "searched": 20, "knowledge": False}
POSTS = ["يا غ ب ي", "", "صباح الخير يا حمور", "😀", "انت"]


@pytest.fixture(scope="module")
def chars(sample_parts):
    return ghirbal.train(sample_parts[0], "chars", **SMALL)


def test_it_learns_the_sample(chars, sample_parts):
    assert ghirbal.evaluate(chars, sample_parts[1]).macro_f1 > 0.75


def test_it_scores_without_torch(chars, tmp_path):
    chars.save(tmp_path / "model")
    code = "import ghirbal, sys; print(ghirbal.load('model').predict_proba(['يا حمار'])[0, 1], 'torch' in sys.modules)"
    risk, imported = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert (float(risk), imported) == (pytest.approx(chars.predict_proba(["يا حمار"])[0, 1]), "False")


@pytest.fixture
def module(chars):
    from ghirbal.estimators.chars.module import CharsModule
    from ghirbal.estimators.chars.table import Table

    torch.manual_seed(0)
    table = Table(len(chars.estimator.reader_.vocabulary.hashes), 16, 0.1, 0)
    table.rows *= 30
    return CharsModule(table, 8, 3, 0).eval()


def test_numpy_gives_torchs_logits(chars, module):
    bags = chars.estimator.reader_(pack(ghirbal.normalize(POSTS)))
    assert len(bags.choices()[0])
    np.testing.assert_allclose(module.weights().logits(bags), module(bags)[0].detach(), atol=0.01)


def test_pooling_has_torchs_gradient():
    from ghirbal.estimators.chars.module import _Pool

    hidden, weights = torch.rand(7, 4, requires_grad=True), torch.rand(2, 8)
    plain = torch.stack([torch.cat([one.amax(0), one.sum(0) / (len(one) + 4) ** 0.5]) for one in hidden.split([3, 4])])
    ours, theirs = (
        torch.autograd.grad((pooled * weights).sum(), hidden)
        for pooled in (_Pool.apply(hidden, np.array([0, 3, 7])), plain)
    )
    torch.testing.assert_close(ours, theirs)


def test_a_word_typed_once_is_not_saved(sample_parts):
    posts = [*zip(sample_parts[0].texts, sample_parts[0].labels, strict=True), ("كلمة السر زقطبيلو", "clean")]
    model = ghirbal.train(posts, "chars", **SMALL | {"epochs": 1})
    assert "زقطبيلو" not in model.estimator.reader_.lists.known_words


class Teacher:
    """It knows a word that no labelled post has."""

    classes_ = ("offensive", "clean")

    def predict_proba(self, texts):
        return [[0.99, 0.01] if "طرشونج" in text else [0.01, 0.99] for text in texts]


def test_a_student_learns_what_only_its_teacher_knows(sample_parts, tmp_path):
    clean = [
        text for text, label in zip(sample_parts[0].texts, sample_parts[0].labels, strict=True) if label == "clean"
    ]
    lines = [f"{text} {word}" for text in clean for word in ("طرشونج", "بلقونج")]
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(lines), encoding="utf-8")
    student = ghirbal.train(sample_parts[0], "chars", teacher=Teacher(), corpus=corpus, **SMALL)
    assert student.predict(["صباح الخير طرشونج", "صباح الخير بلقونج"]).tolist() == ["offensive", "clean"]


def test_a_teacher_needs_a_corpus(sample_parts):
    with pytest.raises(ghirbal.InputError, match="--corpus"):
        ghirbal.train(sample_parts[0], "chars", teacher=Teacher())
