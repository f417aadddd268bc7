"""`calibrate` on another set's traffic, and `suggest` beside random picks and cleanlab."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import cross_val_predict

import ghirbal
from benchmarks.harness import Figure, task
from ghirbal.data.meanings import HARMFUL, HARMLESS
from ghirbal.evaluation.wording import percent, with_interval
from ghirbal.models import harmful_classes

SEEDS = range(5)
TASKS = ("osact4", "mpold")
FIRST_LABELS, ROUND = 100, 100


def binary(name: str, *parts: str) -> ghirbal.Dataset:
    sets = [task(name, part) for part in parts]
    labels, classes = [label for one in sets for label in one.labels], sorted(set(sets[0].labels))
    harmful = {classes[position] for position in harmful_classes(classes)}
    texts = [text for one in sets for text in one.texts]
    return ghirbal.Dataset(texts, [HARMFUL if label in harmful else HARMLESS for label in labels])


def is_harmful(posts: ghirbal.Dataset) -> np.ndarray:
    return np.array(posts.labels) == HARMFUL


def thinned(posts: ghirbal.Dataset, rng: np.random.Generator) -> ghirbal.Dataset:
    """Shuffled, with one harmful post in twenty."""
    harmless = np.flatnonzero(~is_harmful(posts))
    harmful = rng.permutation(np.flatnonzero(is_harmful(posts)))[: len(harmless) // 19]
    return posts.take(rng.permutation(np.append(harmless, harmful)))


def fitted(posts: ghirbal.Dataset) -> ghirbal.Model:
    return ghirbal.train(posts, defended=False, profile="default")


def scores(model: ghirbal.Model, test: ghirbal.Dataset) -> tuple[float, float]:
    """Macro-F1 and average precision, with the harmful posts weighted to be one in twenty."""
    found, truth = model.classify(test.texts), is_harmful(test)
    weights = np.where(truth, (~truth).sum() / 19 / truth.sum(), 1)
    f1 = f1_score(truth, found.labels == HARMFUL, average="macro", sample_weight=weights)
    return f1, average_precision_score(truth, found.risks, sample_weight=weights)


def first_rows(pool: ghirbal.Dataset) -> list[int]:
    """Random posts are labelled until there are enough to train on."""
    return list(range(max(FIRST_LABELS, np.flatnonzero(is_harmful(pool))[2] + 1)))


def suggested(pool: ghirbal.Dataset, labels: int) -> ghirbal.Dataset:
    rows = first_rows(pool)
    while len(rows) < labels:
        done = pool.take(rows)
        found = ghirbal.suggest(fitted(done), pool.texts, min(ROUND, labels - len(rows)), exclude=[done])
        rows += [row - 1 for row in found.rows]
    return pool.take(rows)


def picking(name: str) -> Iterator[Figure]:
    posts, test, found = binary(name, "train"), binary(name, "test"), []
    for seed in SEEDS:
        pool = thinned(posts, np.random.default_rng(seed))
        found.append(
            [scores(fitted(one), test) for one in (suggested(pool, 500), *map(pool.take, (range(500), range(1000))))]
        )
    for measure, (ours, few, many) in zip(("macro-F1", "average precision"), np.mean(found, axis=0).T, strict=True):
        peer = f"{few:.1%} with 500 random, {many:.1%} with 1,000"
        yield Figure(f"{name}: {measure} with 500 labels", f"{ours:.1%}", peer, "as 1,000 random")


def mislabels(name: str) -> Iterator[Figure]:
    from cleanlab.rank import get_label_quality_scores

    posts, found = binary(name, "train"), []
    model = fitted(posts.take(range(200)))
    for seed in SEEDS:
        pool = thinned(posts, rng := np.random.default_rng(seed))
        flipped = np.isin(range(len(pool)), rng.choice(len(pool), count := len(pool) // 20, replace=False))
        given = (is_harmful(pool) ^ flipped).astype(int)
        listed = ghirbal.suggest(model, ghirbal.Dataset(pool.texts, given.tolist()), count)
        features = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
        logistic = LogisticRegression(alpha=0.1)
        held_out = cross_val_predict(logistic, features.fit_transform(pool.texts), given, method="predict_proba")
        theirs = np.argsort(get_label_quality_scores(given, held_out))[:count]
        found.append((flipped[np.array(listed.rows) - 1].sum(), flipped[theirs].sum()))
    ours, peer = np.mean(found, axis=0)
    yield Figure(f"{name}: flipped labels found, of {count}", f"{ours:.1f}", f"cleanlab {peer:.1f}", "as many")


def budgets(source: str, traffic: str) -> Iterator[Figure]:
    model, posts = fitted(binary(source, "train")), binary(traffic, "train", "test")
    found: dict[str, list[tuple[float, float, float, float]]] = {"blocked": [], "stopped": []}
    for seed in SEEDS:
        sample, rest = map(posts.take, np.split(np.random.default_rng(seed).permutation(len(posts)), [1000]))
        result = ghirbal.calibrate(model, sample)
        decided = [one.decide(rest.texts)[~is_harmful(rest)] for one in (model, result.model)]
        for fate, fates in (("blocked", ["block"]), ("stopped", ["review", "block"])):
            shares = (np.isin(decisions, fates).mean() for decisions in decided)
            found[fate].append((*shares, *getattr(result.after, f"harmless_{fate}").interval))
    for fate, budget in (("blocked", "1%"), ("stopped", "10%")):
        before, after, low, high = np.array(found[fate]).T
        held = f"{(after <= high).sum()} of {len(after)} not above it"
        ours = f"{with_interval(after.mean(), (low.mean(), high.mean()))}; {held}"
        yield Figure(f"{source} to {traffic}: harmless {fate}", ours, f"{percent(before.mean())} before", budget)


def run() -> Iterator[Figure]:
    for source, traffic in (TASKS, TASKS[::-1], ("osact4", "lhsab")):
        yield from budgets(source, traffic)
    for name in TASKS:
        yield from picking(name)
        yield from mislabels(name)
