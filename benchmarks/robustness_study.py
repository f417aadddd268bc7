"""The robustness paper's study with `linear` and `minilm` on arsas. Its work is kept, so a rerun goes on from there."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import ghirbal
from benchmarks.harness import SHARED, Figure, task
from ghirbal.evaluation.wording import decimal, percent, points, with_interval
from ghirbal.experiments.compare.comparison import Comparison
from ghirbal.models import Model

WORK = Path(tempfile.gettempdir()) / "ghirbal-robustness-study"
TRAINING_POSTS = 4000
KINDS = {"linear": {}, "minilm": {"model": "transformer", "encoder": "minilm"}}
RECIPES = {"hardened": {}, "skeleton": {"profile": "skeleton", "attacks": ["phonetic", "conjunctions"]}}
TARGETS = {"diacritics": "0", "visual": "5", "phonetic": "5", "conjunctions": "5"}


def run() -> Iterator[Figure]:
    models, test = _models(task("arsas", "train").take(range(TRAINING_POSTS))), task("arsas", "test")
    papers = [f"paper-{name}" for name in TARGETS]
    rewrites = {"unguarded": False, "paraphrases": SHARED / "data" / "linguistic" / "paraphrases.csv"}

    def some(*names: str) -> dict[str, Model]:
        return {name: models[name] for name in names}

    linear = some("linear", "linear hardened", "linear skeleton")
    main, first, few = some("minilm skeleton", "minilm") | linear, test.take(range(200)), test.take(range(20))
    result = _study("targets", main, test, [*papers, "diacritics", "conjunctions", "paraphrase"], 200, **rewrites)
    yield from (*_costs(result), *_damage(result))
    searches = ["visual", "phonetic"]
    yield from _damage(_study("targets", some("minilm skeleton") | linear, first, searches, unguarded=False))
    # The rest is slow, and has no target, so it gets fewer posts.
    yield from _english_paraphrases()
    yield from _damage(_study("mlm", some("linear", "minilm", "minilm skeleton"), few, ["mlm"], masked_model="xlm-r"))
    yield from _damage(_study("search", some("minilm"), test.take(range(40)), searches, unguarded=False))
    yield from _damage(_study("adaptive", linear, test.take(range(100)), ["adaptive"], unguarded=False))
    result = _study("targets", some("minilm hardened"), test, papers, 200, unguarded=False)
    yield from (*_costs(result), *_damage(result))


def _costs(result: Comparison) -> Iterator[Figure]:
    yield from (Figure(f"{one.name}: clean accuracy", percent(one.evaluation.accuracy)) for one in result.models)
    for gain in result.robustness.hardening:
        yield Figure(f"{gain.after}: change in clean accuracy", points(gain.clean), target="-1.5")
        yield Figure(f"{gain.after}: extra processor time", percent(gain.extra_training), target="40%")


def _english_paraphrases() -> Iterator[Figure]:
    models = {"linear, sst2": ghirbal.train(task("sst2", "train"), defended=False)}
    models["distilbert, sst2"] = ghirbal.load("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    writer = {"paraphraser": "google/flan-t5-base", "paraphrase_prompt": "Paraphrase this sentence: {}"}
    yield from _damage(_study("sst2", models, task("sst2", "test").take(range(48)), ["paraphrase"], **writer))


def _models(train: ghirbal.Dataset) -> dict[str, Model]:
    models = {}
    for kind, settings in KINDS.items():
        plain = models[kind] = _kept(kind, partial(ghirbal.train, train, defended=False, **settings))
        for name, recipe in RECIPES.items():
            harden = partial(ghirbal.harden, plain, train, **recipe)
            models[f"{kind} {name}"] = _kept(f"{kind}-{name}", harden, plain.training_seconds_)
    return models


def _kept(name: str, make: Callable[[], Model], earlier: float = 0) -> Model:
    """Training is timed by the processor's clock, which other work on the machine disturbs less."""
    if not (WORK / name).exists():
        start, model = time.process_time(), make()
        model.training_seconds_ = earlier + time.process_time() - start
        model.save(WORK / name)
    return ghirbal.load(WORK / name)


def _study(name, models, posts, attacks, limit=None, **options) -> Comparison:
    result = ghirbal.compare(models, posts, attacks=attacks, attack_options=options, limit=limit, output=WORK / name)
    if result.failures:
        raise RuntimeError(result.failures)
    return result


def _damage(result: Comparison) -> Iterator[Figure]:
    for attack in result.robustness.attacks:
        for one in sorted(result.robustness.ranking, key=lambda one: one.name):
            found = one.attacks[attack]
            yield Figure(
                f"{one.name}: lost to {attack}, of {found.decrease.total} posts",
                f"{with_interval(found.decrease.share, found.decrease.interval)} from "
                f"{percent(found.accuracy_before.share)}; nothing to edit {percent(found.nothing_to_edit.share)}; "
                f"success {percent(found.raw_success.share)} raw, {percent(found.similar_success.share)} above the "
                f"floor; perturbation {percent(found.perturbation_rate)}; cosine {decimal(found.mean_cosine, 2)}",
                target="" if one.name in KINDS else TARGETS.get(attack.removeprefix("paper-"), ""),
            )
