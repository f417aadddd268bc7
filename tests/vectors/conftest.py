import numpy as np
import pytest

from ghirbal.text import get_profile
from ghirbal.vectors import Posts, Vectors, Vocabulary, train_vectors

TOPICS = {
    "food": ["خبز", "جبنة", "أرز", "لحم", "مطعم", "طبخ", "سلطة", "🍕"],
    "sport": ["كرة", "ملعب", "هدف", "حكم", "فريق", "مباراة", "لاعب", "⚽"],
    "sky": ["شمس", "قمر", "نجم", "سحاب", "مطر", "كوكب", "فضاء", "🌙"],
}


@pytest.fixture(scope="session")
def gensim():
    return pytest.importorskip("gensim", reason="gensim has no wheel for this Python; conda-forge has a build for 3.14")


@pytest.fixture(scope="session")
def topics():
    return TOPICS


@pytest.fixture(scope="session")
def labelled():
    """Posts that each draw their words from one topic, and those topics."""
    random = np.random.default_rng(0)
    labels = random.choice(list(TOPICS), 1500).tolist()
    return [" ".join(random.choice(TOPICS[label], 8)) for label in labels], labels


@pytest.fixture(scope="session")
def corpus(labelled, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "posts.txt"
    path.write_text("\n".join(labelled[0]), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def folder(corpus):
    target = corpus.with_name("vectors")
    train_vectors(Posts([corpus]), target, threads=1, dim=20, sample=0, epochs=2)
    return target


@pytest.fixture(scope="session")
def made_up():
    """Make a set of random vectors for some words."""

    def make(words, profile="none", dim=12, phrases=False):
        matrix = np.random.default_rng(1).normal(size=(len(words), dim)).astype(np.float32)
        return Vectors(Vocabulary(list(words), get_profile(profile), phrases), matrix)

    return make
