"""Examples that teach a model that naming a group is no evidence of harm, while insulting one still is."""

import csv
from collections import Counter
from importlib.resources import files

import numpy as np

from ghirbal.models import Model
from ghirbal.models.training import NEVER_HELD_OUT, Training

G = dict(PER=5, WEIGHT=0.3, HPER=6, HW=0.3)
# Below this share of insults flagged, the task is another kind of harm, such as spam, and they are not its examples.
_INSULTS_FLAGGED = 0.25


def with_group_examples(training: Training, judge: Model, seed: int) -> Training:
    """Add harmless and harmful sentences about the same groups. They share nothing with the fairness check."""
    rng, harmful = np.random.default_rng(seed), judge.policy_.harmful
    counts = Counter(target for target in training.targets.tolist() if target not in harmful)
    scale = min(1.0, training.originals / 3000)
    training = _plus(training, _sentences("harmless", G["PER"], rng), counts.most_common(1)[0][0], G["WEIGHT"] * scale)
    insults = _sentences("harmful", G["HPER"], rng)
    flagged = Counter(label for label in judge.policy_.choose(judge.predict_proba(insults)).tolist() if label in harmful)
    if flagged.total() < _INSULTS_FLAGGED * len(insults):
        return training
    return _plus(training, insults, flagged.most_common(1)[0][0], G["HW"] * scale)


def _plus(training: Training, texts: list[str], target: int, weight: float) -> Training:
    return training.plus(texts, np.full(len(texts), target), np.full(len(texts), NEVER_HELD_OUT), weight)


def _sentences(label: str, each: int, rng: np.random.Generator) -> list[str]:
    """Each term in a few of the frames that fit its grammatical form."""
    frames, sentences = _rows("group-frames"), []
    for term in _rows("group-terms"):
        fitting = [row["frame"] for row in frames if (row["label"], row["form"]) == (label, term["form"])]
        sentences += [fitting[row].replace("{}", term["term"]) for row in rng.permutation(len(fitting))[:each]]
    return sentences


def _rows(name: str) -> list[dict[str, str]]:
    table = files("ghirbal.data").joinpath("bundled", f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(table.splitlines()))
