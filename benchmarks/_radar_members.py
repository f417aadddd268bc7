"""Each member of the RADAR# benchmark, trained once a task and kept in a work folder."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import regex

import ghirbal
from benchmarks._vector_runs import POSTS, WIKIPEDIA
from benchmarks.harness import task
from ghirbal.estimators.examples import Training
from ghirbal.experiments.store import Arrays, Store
from ghirbal.models import Model, create, match_labels
from ghirbal.models.targets import target_matrix
from ghirbal.vectors import Posts, train_vectors

BARE = "extremism-without-hashtags"
# Patience and epochs are below the defaults, to save time.
EPOCHS = {"extremism": 3, "mpold": 2, "osact4": 3}
MEMBERS = {
    "linear": ("linear", {}),
    "cnn-bilstm": ("cnn-bilstm", {"patience": 3}),
    "transformer": ("transformer", {"encoder": "minilm"}),
    "linear+vectors": ("linear", {}),
    "cnn-bilstm+vectors": ("cnn-bilstm", {"patience": 3}),
}

_RELIGIOUS = regex.compile(r"اللهم|قران|صلاه|النبي|رسول|الجنه|رمضان|اسلام|مسلم|سبحان|استغفر|مسجد|دعاء")
_MOST_HARMLESS = 500


@cache
def work() -> Path:
    """Name a folder in GHIRBAL_BENCHMARK_WORK to resume: fine-tuning takes most of an hour on two cores."""
    return Path(os.environ.get("GHIRBAL_BENCHMARK_WORK") or mkdtemp())


@cache
def posts(name: str, part: str) -> ghirbal.Dataset:
    if name != BARE:
        return task(name, part)
    whole = task("extremism", part)
    return ghirbal.Dataset([regex.sub(r"#\S+", " ", text) for text in whole.texts], whole.labels)


@cache
def targets(name: str, part: str) -> np.ndarray:
    return match_labels(np.unique(posts(name, "train").labels), posts(name, part).labels)


@cache
def training(name: str) -> Training:
    classes = np.unique(posts(name, "train").labels)
    return Training.of(posts(name, "train").texts, target_matrix(classes, targets(name, "train")), len(classes), 0)


@cache
def questions(name: str) -> dict[str, list[str]]:
    """The test posts and, for extremism, those without hashtags and harmless posts of the offensive sets."""
    asked = {"test": posts(name, "test").texts}
    if name == "extremism":
        sets = (task(other, part) for other in ("osact4", "mpold", "lhsab") for part in ("train", "test"))
        harmless = [t for s in sets for t, label in zip(s.texts, s.labels, strict=True) if label in ("clean", "normal")]
        harmless = np.random.default_rng(0).permutation(np.array(harmless, object))
        religious = np.array([bool(_RELIGIOUS.search(text)) for text in ghirbal.normalize(harmless)])
        asked["bare"] = posts(BARE, "test").texts
        asked["religious"], asked["other"] = (list(harmless[side][:_MOST_HARMLESS]) for side in (religious, ~religious))
    return asked


def answers(name: str, member: str) -> Arrays:
    """Probabilities for the held-out rows and for each set of questions, and the classes that the member chooses."""

    def ask() -> Arrays:
        model, train = _trained(name, member), posts(name, "train")
        if model.held_out_:
            rows, held_out = model.held_out_.rows, model.policy_.probabilities(model.held_out_.logits)
        else:
            rows = training(name).split()[1]
            held_out = model.predict_proba([train.texts[row] for row in rows])
        found = {part: model.predict_proba(texts) for part, texts in questions(name).items()}
        found |= {f"chosen {part}": model.policy_.choose(probabilities) for part, probabilities in found.items()}
        return found | {"rows": rows, "held_out": held_out}

    return Store(work()).recall(f"{name}-{member}", ask)


def _trained(name: str, member: str) -> Model:
    (kind, settings), train = MEMBERS[member], posts(name, "train")
    if member.endswith("vectors"):
        settings = settings | {
            "vectors": str(_made(work() / "vectors", lambda at: train_vectors(Posts((*POSTS, WIKIPEDIA)), at)))
        }
    model = create(kind, **settings)
    if kind != "transformer":
        return model.fit(train.texts, train.labels)
    model.set_params(epochs=EPOCHS[name])
    return ghirbal.load(_made(work() / f"{name}-{member}", lambda at: model.fit(train.texts, train.labels).save(at)))


def _made(folder: Path, make: Callable[[Path], object]) -> Path:
    if not folder.exists():
        make(folder)
    return folder
