"""Real processes, killed with no chance to tidy up."""

import json
import subprocess
import sys

import numpy as np
import pytest

import ghirbal

# Runs the command line, and dies at the given call of a function.
DYING = """
import os, pkgutil, sys
owner, name, fatal = pkgutil.resolve_name(sys.argv[1]), sys.argv[2], int(sys.argv[3])
original, calls = getattr(owner, name), iter(range(1, 10**9))
setattr(owner, name, lambda *given, **named: os._exit(9) if next(calls) == fatal else original(*given, **named))
from ghirbal.cli.app import main
main(sys.argv[4:])
"""


def die_in(owner, name, call, *command):
    ended = subprocess.run([sys.executable, "-c", DYING, owner, name, *map(str, (call, *command))], capture_output=True)
    assert ended.returncode == 9, ended.stderr.decode()


@pytest.fixture
def posts(sample_parts, tmp_path):
    rows = zip(sample_parts[1].texts[:60], sample_parts[1].labels, strict=False)
    (tmp_path / "posts.jsonl").write_text("\n".join(json.dumps({"text": text, "label": label}) for text, label in rows))
    return tmp_path / "posts.jsonl"


@pytest.mark.parametrize(
    ("owner", "name", "call"),
    [
        pytest.param("ghirbal.estimators.linear.estimator:Linear", "_solve", 3, id="training"),
        pytest.param("ghirbal.files", "_checksum", 1, id="writing"),
        pytest.param("pathlib:Path", "rename", 2, id="between the two renames"),
    ],
)
def test_the_earlier_model_outlives_a_killed_training(cli, undefended, posts, tmp_path, owner, name, call):
    folder, texts = tmp_path / "models" / "model", ["يا غبي", "صباح الخير"]
    undefended.save(folder)
    command = ("train", posts, "-o", folder, "--undefended")
    die_in(owner, name, call, *command)
    np.testing.assert_array_equal(ghirbal.load(folder).predict_proba(texts), undefended.predict_proba(texts))
    assert cli(*command).code == 0
    assert not np.array_equal(ghirbal.load(folder).predict_proba(texts), undefended.predict_proba(texts))
    assert [path.name for path in folder.parent.iterdir()] == ["model"]


def test_a_killed_audit_resumes_to_the_same_examples(cli, undefended, posts, tmp_path):
    undefended.save(tmp_path / "model")
    command = ("audit", tmp_path / "model", posts, "--attack", "visual", "--attack", "adaptive", "-o")
    die_in("ghirbal.attacks.audit.log", "to_json", 70, *command, tmp_path / "killed")
    earlier = (tmp_path / "killed/examples.jsonl").read_bytes().splitlines()
    assert "Resuming" in cli(*command, tmp_path / "killed").err
    assert cli(*command, tmp_path / "whole").code == 0
    resumed, whole = ((tmp_path / name / "examples.jsonl").read_bytes().splitlines() for name in ("killed", "whole"))
    assert 0 < len(earlier) < len(whole)
    assert resumed[: len(earlier)] == earlier
    assert sorted(resumed) == sorted(whole)
