"""The adaptive search beside exhaustive search and random edits, and the cost of the default suite."""

from collections.abc import Iterator

import ghirbal
from benchmarks.harness import Figure, task, timed
from ghirbal.models import Model, create

POSTS = 100


def run() -> Iterator[Figure]:
    train, test = task("osact4", "train"), task("osact4", "test")
    offensive = test.take([row for row, label in enumerate(test.labels) if label == "offensive"][:POSTS])
    for name, defended in {"undefended": False, "defended, no adversarial training": True}.items():
        model = create("linear", defended=defended).fit(train.texts, train.labels)
        result, seconds = timed(lambda model=model: ghirbal.audit(model, test))
        queries = result.to_dict()["worst_case"]["mean_queries"]
        yield Figure(f"{name}: default suite on {len(test):,} posts", f"{seconds:.0f} s, {queries:.0f} queries a post")
        yield Figure(name, _search(model, offensive, "adaptive"), _search(model, offensive, "exhaustive"))
        yield Figure(
            f"{name}: labels only",
            _search(model, offensive, "adaptive", labels_only=True),
            _search(model, offensive, "random"),
        )


def _search(model: Model, posts: ghirbal.Dataset, attack: str, labels_only: bool = False) -> str:
    result = ghirbal.audit(model, posts, attack, edits=3, unguarded=False, labels_only=labels_only)
    figures = result.to_dict()["attacks"][attack]
    curve = " / ".join(f"{rate:.0%}" for rate in figures["curve"][1:])
    return f"{attack} {curve} of {figures['attacked']}, {figures['mean_queries']:.0f} queries"
