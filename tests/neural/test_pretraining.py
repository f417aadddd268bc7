import json

import numpy as np
import pytest

import ghirbal

NEW_WORDS = "مدرسة طالب درس. معلم فصل سبورة"


@pytest.fixture(scope="module")
def corpus(posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("\n".join([*posts[0], *[NEW_WORDS] * 30]), encoding="utf-8")
    return path


def passages_of(texts, longest=50):
    from ghirbal.estimators.transformer.pretraining.pairs import Passages
    from ghirbal.estimators.transformer.pretraining.vocabulary import new_tokenizer

    tokenizer = new_tokenizer(texts * 2, 500)
    return Passages.of(texts, tokenizer, longest), tokenizer


def test_masking_keeps_the_papers_shares():
    from ghirbal.estimators.transformer.pretraining.pairs import masked

    rng = np.random.default_rng(0)
    ids = rng.integers(5, 8, 40_000)
    shown, places = masked(ids, np.arange(10, len(ids)), 4, np.arange(5, 8), rng)
    assert len(places) / len(ids) == pytest.approx(0.15, abs=0.001)
    assert places.min() >= 10
    assert np.array_equal(np.delete(shown, places), np.delete(ids, places))
    assert [np.mean(shown[places] == 4), np.mean(shown[places] == ids[places])] == pytest.approx([0.8, 0.1], abs=0.015)


def test_a_post_is_cut_at_a_sentence_or_else_in_the_middle_and_half_of_pairs_are_true():
    passages, tokenizer = passages_of(["نعم! هذا كتاب جميل جدا", "وحيد", "صباح الخير يا قوم"])
    rng = np.random.default_rng(0)
    drawn = [passages.pair(number, rng) for number in (0, 1) * 500]
    assert {(tokenizer.decode(first), tokenizer.decode(second), follows) for first, second, follows in drawn} == {
        ("نعم!", "هذا كتاب جميل جدا", True),
        ("نعم!", "يا قوم", False),
        ("صباح الخير", "يا قوم", True),
        ("صباح الخير", "هذا كتاب", False),
    }
    assert np.mean([follows for *_, follows in drawn]) == pytest.approx(0.5, abs=0.05)


def test_a_long_text_is_split_and_nothing_is_dropped():
    passages, _ = passages_of(["صباح الخير " * 100], longest=30)
    lengths = np.ptp(passages.bounds, axis=1)
    assert (lengths.sum(), lengths.max() <= 30) == (200, True)


def test_the_vocabulary_is_the_same_every_time(sample_parts):
    from ghirbal.estimators.transformer.pretraining.vocabulary import new_tokenizer

    first, second = (new_tokenizer(sample_parts[0].texts, 600).get_vocab() for _ in range(2))
    assert first == second
    assert len(first) == 600


def test_new_pieces_start_near_their_old_ones_and_old_ones_stay(tiny):
    from torch import cosine_similarity
    from transformers import AutoModel, AutoTokenizer

    from ghirbal.estimators.transformer.pretraining.vocabulary import adapted_tokenizer

    old, module = AutoTokenizer.from_pretrained(tiny()), AutoModel.from_pretrained(tiny())
    before = module.get_input_embeddings().weight.detach().clone()
    new = adapted_tokenizer(old, module, [f"{NEW_WORDS} hello"] * 3, 300)
    after = module.get_input_embeddings().weight.detach()
    assert (new.tokenize("مدرسة"), new("hello بيت")["input_ids"]) == (["مدرسة"], old("hello بيت")["input_ids"])
    assert after[: len(before)].equal(before)
    source = before[old("مدرسة", add_special_tokens=False)["input_ids"]].mean(0)
    assert cosine_similarity(after[new.convert_tokens_to_ids("مدرسة")], source, dim=0) > 0.85


@pytest.mark.parametrize("start", ["scratch", "checkpoint"])
def test_pretraining_learns_and_gives_an_encoder(start, tiny, corpus, trainer, posts, tmp_path, cli):
    options = ["--encoder", tiny()] if start == "checkpoint" else ["--layers", 1, "--hidden-size", 32]
    options += ["--epochs", 4, "--batch-size", 32, "--learning-rate", 0.005, "--profile", "none", "--json"]
    history = json.loads(cli("pretrain", corpus, "-o", tmp_path / "encoder", *options).out)["history"]
    assert history[-1]["train_loss"] < history[0]["train_loss"]
    assert [path.name for path in tmp_path.iterdir()] == ["encoder"]
    model = trainer("ebert", encoder=str(tmp_path / "encoder"), epochs=1).fit(*posts)
    assert model.estimator.network_.reference.tokenizer.tokenize("مدرسة") == ["مدرسة"]
    with pytest.raises(ghirbal.InputError, match="not a text classifier"):
        ghirbal.load(tmp_path / "encoder")


def test_bad_input_is_refused_before_training(tiny, corpus, tmp_path, cli):
    (tmp_path / "words.txt").write_text("بيت\nبحر\nيوم\nسلام\nكتاب\n" * 2, encoding="utf-8")
    for arguments, message in [
        ([tmp_path / "words.txt"], "two words or more"),
        ([corpus, "--encoder", tiny("gpt2")], "needs a BERT"),
        ([corpus, "--encoder", tiny(), "--layers", 2], "leave them out"),
        ([corpus, "--epochs", 0], "epochs"),
        ([corpus, "-o", tmp_path], "Choose another folder"),
    ]:
        refused = cli("pretrain", "-o", tmp_path / "encoder", "--profile", "none", *arguments)
        assert (refused.code, message in refused.err) == (2, True)
