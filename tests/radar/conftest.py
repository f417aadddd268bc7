from random import Random

import pytest

HARMLESS = ["صباح", "خير", "يوم", "جميل", "شكر", "كتاب", "بيت", "سلام", "قمر", "بحر"]


@pytest.fixture(scope="session")
def posts():
    """Posts whose label one word decides."""
    from ghirbal import Dataset

    rng, texts = Random(0), []
    for number in range(150):
        words = [*rng.choices(HARMLESS, k=rng.randint(2, 7)), "حمار" if number % 3 == 0 else rng.choice(HARMLESS)]
        texts.append(" ".join(rng.sample(words, len(words))))
    return Dataset(texts, ["offensive" if "حمار" in text else "clean" for text in texts])


@pytest.fixture(scope="session")
def small():
    """The settings of a network that trains in a moment."""
    pytest.importorskip("accelerate", reason="the neural extra is not installed")
    return {"dim": 16, "lstm_units": 8, "dense": 16, "epochs": 6, "learning_rate": 0.02, "defended": False}


@pytest.fixture(scope="session")
def encoder(small, tmp_path_factory):
    """A tiny random BERT."""
    import transformers

    folder, words = (
        tmp_path_factory.mktemp("encoder"),
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "حمار", *HARMLESS],
    )
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield str(folder)
