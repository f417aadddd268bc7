import json
import sys

import numpy as np
import pytest

from ghirbal import InputError, load, train
from ghirbal.models import Scorer
from ghirbal.models.storage import version_of


@pytest.fixture
def saved(undefended, tmp_path):
    undefended.save(tmp_path / "model")
    return tmp_path / "model"


def test_saving_again_replaces_the_model_and_leaves_nothing_else(saved, defended):
    defended.save(saved)
    assert load(saved).profile_.name == "defended"
    assert [path.name for path in saved.parent.iterdir()] == ["model"]


def test_every_saved_file_has_the_permissions_of_an_ordinary_one(saved, tmp_path):
    (tmp_path / "ordinary").touch()
    assert {path.stat().st_mode for path in saved.iterdir()} == {(tmp_path / "ordinary").stat().st_mode}


@pytest.mark.parametrize("folder", ["model", "other"])
def test_a_users_file_is_never_overwritten(saved, undefended, folder):
    notes = saved.parent / folder / "notes.txt"
    notes.parent.mkdir(exist_ok=True)
    notes.write_text("mine")
    with pytest.raises(InputError, match="another folder"):
        undefended.save(notes.parent)
    assert notes.read_text() == "mine"


def test_a_failed_save_keeps_the_earlier_model(saved, defended, monkeypatch):
    def fill_the_disk(self, folder):
        raise OSError("No space left on device")

    monkeypatch.setattr(type(defended.estimator), "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        defended.save(saved)
    assert load(saved).profile_.name == "none"
    assert [path.name for path in saved.parent.iterdir()] == ["model"]


@pytest.mark.parametrize("name", ["ghirbal.json", "linear.safetensors"])
@pytest.mark.parametrize("damage", [lambda data: data[:50], lambda data: data[:-9] + b"x" + data[-8:], lambda _: b"{}"])
def test_damage_is_named(saved, name, damage):
    (saved / name).write_bytes(damage((saved / name).read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        load(saved)


@pytest.mark.parametrize(
    "place",
    [
        "kind",
        "settings.cost",
        "classes",
        "policy.harmful",
        "policy.bias",
        "policy.block_above",
        "scripts",
        "profile.steps",
        "state.windows.step",
        "state.wary.prices",
    ],
)
@pytest.mark.parametrize("value", ["seven", [[7]], {"seven": 7}])
def test_a_value_of_the_wrong_type_is_named(defended, tmp_path, place, value):
    defended.save(tmp_path)
    holder = manifest = json.loads((tmp_path / "ghirbal.json").read_bytes())
    *path, name = place.split(".")
    for step in path:
        holder = holder[step]
    holder[name] = value
    (tmp_path / "ghirbal.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError):
        load(tmp_path)


def test_the_same_seed_gives_the_same_version(sample_parts, tmp_path):
    for name, seed in {"first": 0, "again": 0, "other": 1}.items():
        train(sample_parts[1], rounds=1, seed=seed).save(tmp_path / name)
    assert version_of(tmp_path / "first") == version_of(tmp_path / "again") != version_of(tmp_path / "other")


def test_train_says_what_its_thresholds_rest_on(cli, sample_parts, tmp_path):
    posts = sample_parts[0].take(range(0, 480, 8))
    rows = (json.dumps({"text": text, "label": label}) for text, label in zip(posts.texts, posts.labels, strict=True))
    (tmp_path / "posts.jsonl").write_text("\n".join(rows))
    done = cli("train", tmp_path / "posts.jsonl", "-o", tmp_path / "model", "--undefended")
    assert "on 60 held-out posts" in done.out and f"from {posts.labels.count('clean')} harmless posts" in done.out
    assert "never blocks" in done.err and "takes 99" in done.err


def test_a_newer_format_asks_for_an_upgrade(saved):
    (saved / "ghirbal.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        load(saved)


def test_a_mistyped_folder_is_no_download(saved, monkeypatch):
    monkeypatch.chdir(saved.parent)
    for name in ("modle", "model/x", "./a/b"):
        with pytest.raises(InputError, match="no model at"):
            load(name)


WORD_LIST = """
class WordList:
    classes_ = ["clean", "offensive"]
    def predict_proba(self, texts):
        return [[0.1, 0.9] if "غبي" in text else [0.9, 0.1] for text in texts]
class Logits(WordList):
    def predict_proba(self, texts):
        return [[-2.0, 1.0] for text in texts]
model, logits = WordList(), Logits()
"""


def test_an_outside_model_by_name(tmp_path, monkeypatch):
    (tmp_path / "my_word_list.py").write_text(WORD_LIST, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    load("my_word_list:model").save("saved")
    assert load("saved").predict(["يا غبي", "مرحبا"]).tolist() == ["offensive", "clean"]
    with pytest.raises(InputError, match="must give probabilities"):
        load("my_word_list:logits").predict(["a"])
    with pytest.raises(InputError, match="predict_proba"):
        load("my_word_list:WordList")
    with pytest.raises(InputError, match="Cannot import"):
        load("my_word_list:missing")


def test_the_scorer_runs_each_prepared_text_once(defended):
    scorer, texts = Scorer(defended), ["يا غبي", "يا غَبي", "صباح الخير", "يا غبي"]
    np.testing.assert_array_equal(scorer(texts), defended.predict_proba(texts))
    np.testing.assert_array_equal(scorer(texts[::-1]), defended.predict_proba(texts[::-1]))
    assert (scorer.queries, scorer.forward_passes) == (8, 2)
