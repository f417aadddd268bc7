import json
import os
import signal

import numpy as np
import pytest

from ghirbal.vectors import Posts, Vectors, train_vectors, trainer, training

SMALL = {"dim": 16, "sample": 0, "epochs": 3}


@pytest.fixture
def posts(corpus):
    return Posts([corpus])


@pytest.mark.parametrize(
    "settings", [{"mode": "sgns"}, {"mode": "sg"}, {"mode": "cbow"}, {"mode": "cbow", "negative": 4}]
)
def test_each_mode_puts_a_topic_together(posts, topics, tmp_path, settings):
    vectors = train_vectors(posts, tmp_path / "set", threads=2, **SMALL, **settings)
    for words in topics.values():
        assert {near.word for near in vectors.similar(words[0], 7)} == set(words[1:])
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_one_thread_and_a_seed_repeat_a_run(posts, tmp_path):
    first, again, other = (
        train_vectors(posts, tmp_path / str(at), threads=1, seed=seed, **SMALL).matrix
        for at, seed in enumerate([4, 4, 5])
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, MemoryError])
def test_a_stopped_run_resumes_to_the_same_vectors(posts, tmp_path, monkeypatch, stop):
    train_step, steps = trainer.Trainer._train, []

    def counted(self, step):
        steps.append(step)
        if len(steps) == 9 and stop is MemoryError:
            raise MemoryError
        if len(steps) == 9:
            os.kill(os.getpid(), signal.SIGINT)
        train_step(self, step)

    whole = train_vectors(posts, tmp_path / "whole", threads=1, **SMALL)
    monkeypatch.setattr(trainer.Trainer, "_train", counted)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0 if stop is MemoryError else 600)
    with pytest.raises(stop):
        train_vectors(posts, tmp_path / "set", threads=1, **SMALL)
    monkeypatch.setattr(training, "encode_corpus", lambda *_: pytest.fail("the corpus was read again"))
    assert np.array_equal(train_vectors(posts, tmp_path / "set", threads=1, **SMALL).matrix, whole.matrix)
    assert steps.count(0) == 1


def test_the_nine_variants_read_the_posts_once(cli, corpus, tmp_path, monkeypatch):
    readings, cleaned = [], Posts.cleaned
    monkeypatch.setattr(Posts, "cleaned", lambda *arguments: readings.append(1) or cleaned(*arguments))
    result = cli("vectors", "train", corpus, "-o", tmp_path / "nine", "--paper", "--json")
    sets = json.loads(result.out)
    wanted = {(mode, *size) for mode in ("cbow", "sg", "sgns") for size in [(False, 100), (True, 100), (True, 300)]}
    assert {(one["mode"], one["phrases"], one["min_count"]) for one in sets} == wanted
    assert {(one["dim"], one["window"], one["epochs"], one["sample"]) for one in sets} == {(300, 3, 7, 1e-5)}
    assert all((one["negative"] > 0) == (one["mode"] == "sgns") for one in sets)
    assert len(Vectors.load(tmp_path / "nine" / "sg-trigram-300")) == 24
    assert readings == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--min-count", 9999], "Lower --min-count"),
        (["--paper", "--min-count", 300], "minimum count of 900"),
        (["--mode", "glove"], "cbow, sg, sgns"),
        (["--mode", "sg", "--negative", 5], "sg uses no negatives"),
        (["--dim", 0], "--dim must be"),
        (["--sample", "nan"], "--sample must be"),
        (["--threads", 0], "--threads must be"),
        (["--paper", "--mode", "sg"], "Leave out --mode"),
        (["--mode", "cbow", "--learning-rate", 1, "--window", 50, "--sample", 0], "Lower --learning-rate"),
        (["missing.txt"], "Cannot read missing.txt"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_nothing(cli, corpus, tmp_path, options, message):
    result = cli("vectors", "train", corpus, *options, "-o", tmp_path / "set")
    assert (result.code, result.out) == (2, "")
    assert message in result.err
    assert not list(tmp_path.iterdir())


def test_a_folder_of_the_users_is_not_replaced(cli, corpus, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("vectors", "train", corpus, "-o", tmp_path).code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_half_emoji_of_cut_off_tweets_stay_distinct_words(cli, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"text": "a ? \\ud83d \\ud83c"}\n{"text": "a b"}')
    assert cli("vectors", "train", tmp_path / "posts.jsonl", "--min-count", 1, "-o", tmp_path / "set").code == 0
    assert len(Vectors.load(tmp_path / "set").similar("a")) == 4
    assert cli("vectors", "export", tmp_path / "set", tmp_path / "set.vec").code == 0
