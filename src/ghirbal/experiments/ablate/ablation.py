"""`ablate`: what each part of RADAR# adds, as in the paper's Table 6."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from ghirbal.data import DataSource, training_and_test
from ghirbal.data.filters import drop_posts
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Targets
from ghirbal.estimators.settings import plain
from ghirbal.evaluation.differences import Difference, difference
from ghirbal.evaluation.metrics import confusion_matrix, interval_of, measure
from ghirbal.evaluation.rates import Interval
from ghirbal.experiments.store import Store
from ghirbal.experiments.train_test import TrainTest
from ghirbal.files import StrPath
from ghirbal.models import create
from ghirbal.models.keywords import ExperimentKeywords
from ghirbal.progress import log
from ghirbal.registry import choose
from ghirbal.text.morphology.radar import ALL_BUT_MINIMAL, NORMALISATION, listed_names

FULL = "full"
MODELS = ("radar", "cnn-bilstm", "cnn", "lstm", "bilstm")


@dataclass(frozen=True)
class Variant:
    name: str
    accuracy: float
    macro_f1: float
    intervals: dict[str, Interval | None]
    # Against the full model; None for that model itself.
    change: Difference | None


@dataclass(frozen=True, kw_only=True)
class Ablation:
    format: int = 1
    model: str
    settings: dict[str, Any]
    training_posts: int
    test_posts: int
    variants: list[Variant]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def ablate(
    data: DataSource,
    model: str = "radar",
    *,
    test: DataSource | None = None,
    only: Sequence[str] = (),
    drop: Sequence[str] = (),
    output: StrPath | None = None,
    seed: int = 0,
    **settings: Unpack[ExperimentKeywords],
) -> Ablation:
    """Train a model without each of its parts in turn, and test each variant.

    Args:
        data: Labelled posts: a file, or anything else that `read` takes.
        model: The kind of model, such as `linear`, `transformer` or `radar`.
        test: Test posts. Without them, a fifth of the data is set aside.
        only: The variants to run. By default all of them run.
        drop: Filters for the training posts: `not-arabic`, `duplicate` or `short`.
        output: A folder for the work, which lets a stopped job resume.
        seed: The same seed gives the same result.
        **settings: The model's settings, such as `cost` or `encoder`.
    """
    choose("model to ablate", model, dict.fromkeys(MODELS))
    if settings.pop("defended", False):
        raise InputError("An ablation runs without the defence, which would normalise text whatever was left out.")
    variants = dict(_variants(model, settings | {"defended": False, "seed": seed}))
    names = dict.fromkeys([FULL, *(only or variants)])
    wanted = {name: choose("variant", name, variants) for name in names}
    train, held = training_and_test(data, test, seed)
    train_test = TrainTest(drop_posts(train, drop), held, Store(output))
    targets, chosen = train_test.targets, dict[str, Targets]()
    for name, recipe in wanted.items():
        log.info(f"Variant {len(chosen) + 1} of {len(wanted)}: {name}")
        chosen[name] = train_test.chosen(*recipe)
    results = [_variant(name, targets, chosen[FULL], own, seed) for name, own in chosen.items()]
    return Ablation(
        model=model,
        settings=plain(settings),
        training_posts=len(train_test.train),
        test_posts=len(held),
        variants=results,
    )


def _variants(model: str, settings: dict[str, Any]) -> Iterator[tuple[str, tuple[str, Mapping[str, Any]]]]:
    """Only the network over words changes, so the transformer is trained once."""
    if model == "radar":
        # The paper's ensemble: `linear` would make up for whatever the network lost.
        settings = {"linear_weight": 0} | settings
    yield FULL, (model, settings)
    whole = create(model, **settings).get_params()
    network = create("cnn-bilstm", **whole["cnn"]).get_params() if model == "radar" else whole
    for name, change in _changes(network).items():
        yield name, (model, settings | {("cnn." * (model == "radar")) + key: value for key, value in change.items()})
    if model == "radar":
        # The transformer's weight falls to 0, which leaves the same network that the full model has.
        yield "no-transformer", (model, settings | {"cnn_weight": 1.0, "fit_weights": False})


def _changes(network: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    skipped, changes = set(listed_names("skip", network["skip"])), dict[str, dict[str, Any]]()
    if network["filters"] and (network["lstm_layers"] or network["attention"] != "none"):
        changes["no-convolutions"] = {"filters": []}
    if network["attention"] != "none" and (network["lstm_layers"] or network["filters"]):
        changes["no-attention"] = {"attention": "none"}
    steps = {"no-normalisation": NORMALISATION, "no-segmentation": ["segment"], "no-stemming": ["stem"]}
    for name, more in (steps | {"minimal-preprocessing": ALL_BUT_MINIMAL}).items():
        if not skipped.issuperset(more):
            changes[name] = {"skip": sorted(skipped.union(more))}
    return changes


def _variant(name: str, targets: Targets, full: Targets, chosen: Targets, seed: int) -> Variant:
    measured = measure(confusion_matrix(targets, chosen, int(max(targets.max(), chosen.max())) + 1), seed)
    intervals = {metric: interval_of(measured[metric]) for metric in ("accuracy", "macro_f1")}
    change = None if name == FULL else difference(targets, full, chosen, seed)
    return Variant(name, float(measured["accuracy"][0]), float(measured["macro_f1"][0]), intervals, change)
