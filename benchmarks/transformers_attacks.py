"""Attacking a fine-tuned MiniLM. To time TextAttack too, set TEXTATTACK_PYTHON to the Python that has it."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial

import ghirbal
from benchmarks.harness import SHARED, Figure, task, timed

MODEL = SHARED / "models" / "osact4-minilm"
_TARGETS = {"deepwordbug": "3x, at its success rate", "adaptive": "95%, 2.0 edits, in less time"}


def _textattack():
    if python := os.environ.get("TEXTATTACK_PYTHON"):
        command = [
            python,
            SHARED / "peers" / "textattack_run.py",
            MODEL,
            SHARED / "data" / "tasks" / "osact4" / "test.csv",
        ]
        printed = subprocess.run([*command, "--only-label", "offensive"], check=True, capture_output=True).stdout
        return json.loads(printed.splitlines()[-1])
    return None


def _described(figures) -> str:
    return "{success_rate:.1%}, {mean_edits:.2f} edits, {mean_queries:.0f} queries, {seconds:.1f} s".format(**figures)


def run() -> Iterator[Figure]:
    test, model, peer = task("osact4", "test"), ghirbal.load(MODEL), _textattack()
    texts = [text for text, label in zip(test.texts, test.labels, strict=True) if label == "offensive"][:100]
    # As for TextAttack, imports and loading are not timed.
    ghirbal.audit(model, ghirbal.Dataset(["يا كلب"], ["offensive"]), list(_TARGETS), queries=20)
    model.exact().predict(["مرحبا"])
    for name, target in _TARGETS.items():
        audit, seconds = timed(partial(ghirbal.audit, model, ghirbal.Dataset(texts, ["offensive"] * len(texts)), name))
        ours = _described(audit.to_dict()["attacks"][name] | {"seconds": seconds})
        yield Figure(
            name,
            f"{ours} ({peer['seconds'] / seconds:.1f}x)" if peer else ours,
            _described(peer) if peer else "",
            target,
        )
