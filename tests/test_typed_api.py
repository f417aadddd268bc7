import inspect
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import ghirbal
import ghirbal.vectors
from ghirbal.models.keywords import Keywords
from ghirbal.models.registry import TRAINABLE
from ghirbal.registry import import_object

PROGRAM = """\
import ghirbal
model: ghirbal.Model = ghirbal.train("posts.csv", cost=1.0, harmful=["hate"], seed=1)
found: ghirbal.Predictions = ghirbal.load("model").classify(["a post"])
result: ghirbal.Evaluation = ghirbal.evaluate(model, "test.csv")
ghirbal.trian("posts.csv")  # wrong
ghirbal.train("posts.csv", cots=1.0)  # wrong
ghirbal.train("posts.csv", cost="high")  # wrong
ghirbal.evaluate(42, "test.csv")  # wrong
ghirbal.run("posts.csv", "out", epocs=1)  # wrong
model.clasify(["a post"])  # wrong
"""
PUBLIC = [getattr(module, name) for module in (ghirbal, ghirbal.vectors) for name in module.__all__]


def test_a_type_checker_refuses_the_mistakes_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    pytest.importorskip("torch", reason="the source cannot be checked without its extras")
    (program := tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", program]
    printed = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"program\.py:(\d+): error", printed))) == wrong, printed


@pytest.mark.parametrize("kind", TRAINABLE)
def test_every_setting_is_a_typed_keyword(kind):
    try:
        estimator = import_object(TRAINABLE[kind])
    except ghirbal.InputError as missing:
        pytest.skip(str(missing))
    assert {setting.name for setting in fields(estimator)} <= Keywords.__optional_keys__


@pytest.mark.parametrize("function", list(filter(inspect.isfunction, PUBLIC)), ids=lambda function: function.__name__)
def test_each_parameter_is_explained(function):
    explained = re.findall(r"^    \**(\w+): ", inspect.getdoc(function), re.MULTILINE)
    assert sorted(explained) == sorted(inspect.signature(function).parameters)
