import pytest
from tiny_encoders import HARMLESS, INSULT, SHAPES


@pytest.fixture(scope="session", autouse=True)
def _needs_the_extra():
    pytest.importorskip("transformers", reason="the neural extra is not installed")


@pytest.fixture(scope="session")
def posts():
    """Texts and labels that one word decides."""
    from random import Random

    rng, texts = Random(0), []
    for number in range(120):
        words = [*rng.choices(HARMLESS, k=rng.choice([4, 6])), INSULT if number % 3 == 0 else rng.choice(HARMLESS)]
        texts.append(" ".join(rng.sample(words, len(words))))
    return texts, ["offensive" if INSULT in text else "clean" for text in texts]


@pytest.fixture(scope="session")
def trainer(tiny):
    """A function that gives an untrained model, with settings that suit a tiny encoder."""
    from ghirbal.models import create

    def make(kind="transformer", family="bert", **settings):
        defaults = {"encoder": str(tiny(family)), "defended": False, "epochs": 2, "learning_rate": 0.005}
        return create(kind, **defaults | settings)

    return make


@pytest.fixture(scope="session")
def trained(trainer, posts):
    return trainer(epochs=12, patience=12, batch_size=16, max_tokens=10).fit(*posts)


@pytest.fixture(params=SHAPES)
def family(request):
    return request.param
