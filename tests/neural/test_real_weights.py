"""Slow, and with downloads: GHIRBAL_REAL_WEIGHTS=1 pytest tests/neural/test_real_weights.py"""

import os
import subprocess
import sys

import numpy as np
import pytest

import ghirbal

pytestmark = pytest.mark.skipif(not os.environ.get("GHIRBAL_REAL_WEIGHTS"), reason="set GHIRBAL_REAL_WEIGHTS=1")


@pytest.mark.parametrize("preset", ["minilm", "mbert"])
def test_a_preset_trains_saves_loads_and_is_audited(preset, posts, tmp_path):
    from ghirbal.models import create

    create("transformer", encoder=preset, epochs=4, batch_size=16).fit(*posts).save(tmp_path / "model")
    model = ghirbal.load(tmp_path / "model")
    assert model.score(*posts) > 0.9
    assert model.predict_proba(posts[0][:8]) == pytest.approx(model.exact().predict_proba(posts[0][:8]), abs=0.1)
    examples = ghirbal.audit(model, ghirbal.Dataset(*posts), "deepwordbug", limit=2).examples
    assert [example.queries > 0 for example in examples] == [True, True]


def test_an_outside_classifier_sees_an_insult_after_600_harmless_words(shared):
    model, harmless = ghirbal.load(shared / "models" / "osact4-minilm"), "صباح الخير والطقس اليوم جميل جدا " * 100
    assert model.predict([harmless, harmless + "يا كلب يا حقير"]).tolist() == ["clean", "offensive"]


def test_two_processes_learn_what_one_does(tiny, posts, tmp_path):
    """The path for several GPUs, on the CPU."""
    data, encoder = tmp_path / "data.csv", tiny(hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
    data.write_text("\n".join(["text,label", *map(",".join, zip(*posts, strict=True))]), encoding="utf-8")
    command = ["-m", "ghirbal", "train", data, "--model", "transformer", "--encoder", encoder, "--undefended"]
    command += ["--set", "epochs=2", "--set", "learning_rate=0.005", "-o"]
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    subprocess.run([sys.executable, *command, tmp_path / "one"], check=True)
    subprocess.run([sys.executable, *launcher, *command, tmp_path / "two"], check=True)
    one, two = (ghirbal.load(tmp_path / name).exact().predict_proba(posts[0]) for name in ("one", "two"))
    assert np.ptp(one[:, 1]) > 0.02
    assert two == pytest.approx(one, abs=2e-3)
