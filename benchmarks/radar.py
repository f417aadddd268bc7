"""RADAR#'s ensemble beside its members, the best ensemble, and what `extremism` models really learn."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from benchmarks._radar_members import BARE, MEMBERS, answers, posts, questions, targets, training
from benchmarks.harness import Figure
from ghirbal.evaluation.differences import difference
from ghirbal.evaluation.metrics import macro_f1
from ghirbal.models import create
from ghirbal.models.ensembles.mixing import Opinion, weighted_mean
from ghirbal.models.policy import Policy

# The best of TF-IDF and fastText on each task.
BASELINES = {"extremism": 95.3, "osact4": 86.9, "mpold": 71.7}
RADAR = ("cnn-bilstm", "transformer", "linear")
PLAIN = tuple(member for member in MEMBERS if not member.endswith("vectors"))


class Mixed:
    """An ensemble of members that have been trained, weighed as `fit` weighs them."""

    def __init__(self, name: str, members: Sequence[str], kind: str = "ensemble", **settings: float) -> None:
        self.members, self.answers = members, [answers(name, member) for member in members]
        self.model = create(kind, **settings)
        truth, self.model.policy_ = targets(name, "train"), Policy()
        # Every ensemble is judged on the same tenth of the training posts.
        judged = answers(name, "cnn-bilstm")["rows"]
        kept = [np.isin(answer["rows"], judged) for answer in self.answers]
        opinions = [Opinion(a["rows"][own], a["held_out"][own]) for a, own in zip(self.answers, kept, strict=True)]
        rows, logs = held_out = self.model.estimator.weigh(opinions, truth)
        self.model.settle(held_out, training(name))
        self.loss = -logs[np.arange(len(rows)), truth[rows]].mean()

    def chosen(self, part: str) -> np.ndarray:
        return self.model.policy_.choose(
            weighted_mean(self.model.estimator.weights_, [answer[part] for answer in self.answers])
        )

    def __str__(self) -> str:
        return ", ".join(
            f"{m} {weight:.2f}" for m, weight in zip(self.members, self.model.estimator.weights_, strict=True)
        )


def best_of(name: str, members: Sequence[str]) -> Mixed:
    """The ensemble with the least log-loss on validation posts."""
    subsets = (subset for size in range(2, len(members) + 1) for subset in combinations(members, size))
    return min((Mixed(name, subset) for subset in subsets), key=lambda mixed: mixed.loss)


def ensembles(name: str) -> dict[str, Mixed]:
    return {
        "radar": Mixed(name, RADAR, "radar"),
        "radar's networks alone": Mixed(name, RADAR[:2], "radar", linear_weight=0),
        "radar+vectors": Mixed(name, ("cnn-bilstm+vectors", "transformer", "linear+vectors"), "radar"),
        "best ensemble without vectors": best_of(name, PLAIN),
        "best ensemble": best_of(name, list(MEMBERS)),
    }


def choices(name: str, part: str) -> dict[str, np.ndarray]:
    alone = {member: answers(name, member)[f"chosen {part}"] for member in MEMBERS}
    return alone | {model: mixed.chosen(part) for model, mixed in ensembles(name).items()}


def run() -> Iterator[Figure]:
    yield from accuracy()
    yield from shortcuts()
    yield epoch()


def epoch() -> Figure:
    train = posts("osact4", "train")
    seconds = [f"{e['seconds']:.1f} s" for e in create("cnn-bilstm", epochs=2).fit(train.texts, train.labels).history_]
    return Figure("two epochs of cnn-bilstm on osact4", ", ".join(seconds), target="under 15 s each")


def accuracy() -> Iterator[Figure]:
    chosen = {name: choices(name, "test") for name in BASELINES}
    wanted = {"radar": "a mean above each member's", "best ensemble": "a mean of 86.6"}
    for model in chosen["osact4"]:
        scores = [100 * macro_f1(targets(name, "test"), chosen[name][model]) for name in BASELINES]
        yield Figure(f"macro-F1, {model}", _listed(scores), _listed([*BASELINES.values()]), wanted.get(model, ""))
    for name in BASELINES:
        for member in RADAR:
            gain = difference(targets(name, "test"), chosen[name][member], chosen[name]["radar"], seed=0)
            low, high = (100 * end for end in gain.interval)
            yield Figure(f"radar less {member}, {name}", f"{100 * gain.value:+.1f} ({low:+.1f} to {high:+.1f})")
        yield from (Figure(f"weights of {model}, {name}", str(mixed)) for model, mixed in ensembles(name).items())


def shortcuts() -> Iterator[Figure]:
    truth, asked = targets("extremism", "test"), questions("extremism")
    for model, chosen in choices("extremism", "bare").items():
        yield Figure(f"extremism, hashtags removed from test posts, {model}", f"{100 * macro_f1(truth, chosen):.1f}")
    for member in ("linear", "cnn-bilstm"):
        score = macro_f1(truth, answers(BARE, member)["chosen test"])
        yield Figure(f"extremism, hashtags removed from all posts, {member}", f"{100 * score:.1f}")
    extremist = sorted(set(posts("extremism", "train").labels)).index("extremist")
    for part in ("religious", "other"):
        for model, chosen in choices("extremism", part).items():
            yield Figure(
                f"{len(asked[part])} {part} harmless posts flagged, {model}", f"{np.mean(chosen == extremist):.1%}"
            )


def _listed(scores: list[float]) -> str:
    each = (f"{name} {score:.1f}" for name, score in zip(BASELINES, scores, strict=True))
    return f"{', '.join(each)}, mean {np.mean(scores):.2f}"
