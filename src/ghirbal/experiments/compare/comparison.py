"""`compare`: several models on the same posts, as in RADAR#'s Table 5, and under the same attacks."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

import numpy as np

from ghirbal.attacks import Audit
from ghirbal.attacks.catalog import Attacks
from ghirbal.data import Dataset, DataSource, label_key, read, trainable
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Targets
from ghirbal.evaluation import Evaluation, check_fairness
from ghirbal.evaluation.differences import share_gain
from ghirbal.evaluation.evaluating import Evaluator
from ghirbal.evaluation.scored import Scored, harmful_positions
from ghirbal.evaluation.unseen import SeenPosts, unseen_rows
from ghirbal.experiments.compare.answers import Breach, Changes, Record, breaches, changes_between, figures_between
from ghirbal.experiments.compare.contenders import HARDENED, Failures, Workshop, named, seen_by
from ghirbal.experiments.compare.robustness import Gain, Robustness, attack_gains, attack_measures, standing
from ghirbal.experiments.compare.shared_attacks import SharedAttacks
from ghirbal.files import StrPath
from ghirbal.limits import check_post_limit
from ghirbal.models import Model, ModelSource, load, match_data
from ghirbal.models.keywords import CompareKeywords
from ghirbal.models.rules.file import read_rules
from ghirbal.models.rules.rules import Rules
from ghirbal.progress import log

Pair = tuple[str, str]
LabelMap = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """None is unknown. `roc_auc` is of harmful against harmless posts, or else the mean over the classes."""

    name: str
    kind: str
    evaluation: Evaluation
    roc_auc: float | None
    training_seconds: float | None
    seconds_per_post: float
    parameters: int | None
    breaches: list[Breach]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The first model is the one in service: `changes` are from it to each of the others."""

    format: int = 1
    posts: int
    must_posts: int
    models: list[Entry]
    changes: list[Changes]
    robustness: Robustness | None = None
    seen: SeenPosts | None = None
    # Why each model or attack that is missing was left out.
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def candidates(self) -> list[Entry]:
        return self.models[1:] or self.models

    @property
    def passed(self) -> bool:
        """Whether every candidate gets all the must-catch and must-allow posts right."""
        return not any(entry.breaches for entry in self.candidates)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"passed": self.passed}


def compare(
    models: Sequence[ModelSource] | Mapping[str, ModelSource],
    data: DataSource,
    *,
    must: DataSource | None = None,
    train: DataSource | None = None,
    attacks: Attacks = None,
    attack_options: Mapping[str, Any] | None = None,
    limit: int | None = None,
    harden: bool | Mapping[str, Any] = False,
    pairs: Sequence[Pair] = (),
    output: StrPath | None = None,
    harmful: Sequence[str] | None = None,
    label_map: LabelMap | None = None,
    rules: StrPath | None = None,
    exact: bool = False,
    seed: int = 0,
    **settings: Unpack[CompareKeywords],
) -> Comparison:
    """Measure models on the same posts and, if asked, under the same attacks.

    Args:
        models: A list of models, or a dict of them by name. A kind of model or an encoder's preset is trained first.
        data: Labelled posts: a file, or anything else that `read` takes.
        must: Posts labelled catch or allow, which each model is checked against.
        train: The posts to train and harden on.
        attacks: Attacks or suites to run on each model. A model or attack that fails is then listed in `failures`.
        attack_options: Options for the attacks that have them, as in `audit`.
        limit: Attack only this many of the first posts.
        harden: Also add each model as hardened against those attacks. It may hold settings for `ghirbal.harden`.
        pairs: Names of models before and after hardening, where kind and encoder do not show it.
        output: A folder for the work, which lets a stopped job resume.
        harmful: The harmful classes, in place of the model's own choice.
        label_map: For each of the data's labels that a model does not know, its class, or a list with each model's.
        rules: A rules file that every model obeys.
        exact: Run a transformer in float32.
        seed: The same seed gives the same result.
        **settings: Settings for the models that are trained here. Each takes those that it has.
    """
    posts, musts, sources = read(data), None if must is None else read(must), named(models)
    options = {name: value for name, value in (attack_options or {}).items() if value is not None}
    _check(posts, sources, pairs, limit)
    obeyed = None if rules is None else read_rules(rules)
    if not attacks and (options or limit or harden or pairs):
        raise InputError(
            "Attack options, --limit, --harden and --pair need attacks. Add --suite paper or --attack NAME."
        )
    if harden and train is None:
        raise InputError("Hardening needs the training posts. Add --train FILE.")
    failures, folder = Failures(tolerated=bool(attacks)), Path(output) if output and attacks else None
    workshop = Workshop(None if train is None else trainable(train), folder)
    makers = workshop.makers(sources, settings | {"harmful": harmful, "seed": seed}, set(settings), failures)
    rows, seen = unseen_rows(seen_by(makers.values(), posts.texts, bool(harden)))
    posts = posts.take(rows)
    with TemporaryDirectory(prefix="ghirbal-") as scratch:
        attacked = posts.take(range(min(len(posts), limit or len(posts))))
        attacking = SharedAttacks.of(attacked, attacks, options, folder or Path(scratch), failures) if attacks else None
        trial, couples = _Trial(posts, musts, attacking, harmful, label_map or {}, exact, seed, obeyed), list(pairs)
        for name in list(makers):
            with failures.of(name):
                # Only the results are kept, so that five large encoders need the memory of one.
                trial.add(name, model := makers.pop(name).make())
            if attacking and harden and name in trial.entries:
                couples.append((name, after := HARDENED.format(name)))
                with failures.of(after):
                    given = {
                        "label_map": trial.label_map_of(model),
                        "harmful": harmful,
                        **({} if harden is True else harden),
                    }
                    trial.add(after, workshop.hardened(after, model, attacking.chosen, given))
    return replace(trial.result(couples, failures.reasons, rows), seen=seen)


def _check(posts: Dataset, sources: Mapping[str, Any], pairs: Sequence[Pair], limit: int | None) -> None:
    if not len(posts):
        raise InputError("There are no posts to compare the models on.")
    check_post_limit(limit)
    if unknown := [name for pair in pairs for name in pair if name not in sources]:
        raise InputError(f"A pair names {unknown[0]!r}, which is not among the models: {', '.join(sources)}.")


@dataclass
class _Trial:
    posts: Dataset
    musts: Dataset | None
    attacking: SharedAttacks | None
    harmful: Sequence[str] | None
    label_map: LabelMap
    exact: bool
    seed: int
    rules: Rules | None

    def __post_init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.records: dict[str, Record] = {}
        self.mapped: set[str] = set()
        self.audits: dict[str, dict[str, Audit]] = {}
        # By kind and encoder, the names of the undefended models and of the defended ones.
        self.families: dict[tuple[str, Any], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))

    def add(self, name: str, found: Model) -> None:
        log.info(f"Scoring with {name}")
        model = _judging(load(found, self.exact), self.harmful)
        model = model.with_rules(self.rules) if self.rules else model
        label_map, fairness = self.label_map_of(model), check_fairness(model)
        entry, scored = _measure(name, model, self.posts, label_map, self.seed)
        measures = [*scored.measures(), *(fairness.measures() if fairness else ())]
        if self.musts:
            entry = replace(entry, breaches=breaches(model, self.musts, label_map))
        if self.attacking:
            self.audits[name] = self.attacking.audits(name, model, label_map, self.seed)
            measures += attack_measures(self.audits[name], self.attacking.apart)
        self.entries[name], self.records[name] = entry, Record.of(name, scored, measures)
        self.families[model.kind, model.get_params().get("encoder")][bool(model.defended)].append(name)

    def label_map_of(self, model: Model) -> dict[str, str]:
        """The entries that name a class of this model. Another model's classes may have other names."""
        classes, own = set(map(label_key, model.classes_)), {}
        classes |= set(map(str, range(len(model.classes_)))) if model.numbered_ else set()
        for label, names in self.label_map.items():
            for name in names if isinstance(names, list | tuple) else [names]:
                if label_key(name) in classes:
                    own[label] = str(name)
        self.mapped.update(own)
        return own

    def result(self, pairs: Sequence[Pair], failures: dict[str, str], rows: Targets) -> Comparison:
        if not self.entries:
            raise InputError("\n".join(["Every model failed.", *(f"{name}: {why}" for name, why in failures.items())]))
        if unused := [label for label in self.label_map if label not in self.mapped]:
            log.warning(f"--label-map was not used for {', '.join(unused)}: no model has the class that it names.")
        first, *others = self.records.values()
        return Comparison(
            posts=len(self.posts),
            must_posts=len(self.musts or ()),
            models=list(self.entries.values()),
            changes=[changes_between(first, other, self.posts, rows, self.seed) for other in others],
            robustness=self._robustness(self.attacking, pairs) if self.attacking else None,
            failures=failures,
        )

    def _robustness(self, attacking: SharedAttacks, pairs: Sequence[Pair]) -> Robustness:
        apart, floor = list(attacking.apart), attacking.similarity["floor"]
        ranking = [standing(name, audits, apart, floor) for name, audits in self.audits.items()]
        ranking.sort(
            key=lambda one: (-one.worst_case.count, -sum(d.accuracy_after.count for d in one.attacks.values()))
        )
        evident = [
            (plain[0], name) for plain, defended in self.families.values() if len(plain) == 1 for name in defended
        ]
        gains = [self._gain(*pair) for pair in pairs or evident if self.audits.keys() >= set(pair)]
        names = [attack.name for attack in attacking.attacks]
        return Robustness(len(attacking.posts), names, apart, attacking.similarity, ranking, gains)

    def _gain(self, before: str, after: str) -> Gain:
        old, new = self.records[before], self.records[after]
        first, both = self.entries[before].training_seconds, self.entries[after].training_seconds
        attacks, extra = (
            attack_gains(self.audits[before], self.audits[after]),
            both / first - 1 if first and both else None,
        )
        return Gain(
            before, after, share_gain(old.right, new.right), attacks, extra, figures_between(old, new, self.seed)
        )


def _judging(model: Model, harmful: Sequence[str] | None) -> Model:
    """Thresholds that were set for other harmful classes mean nothing for these."""
    classes = harmful_positions(model, harmful)
    if classes == model.policy_.harmful:
        return model
    changed = model.copy()
    changed.policy_ = replace(model.policy_, harmful=classes, review_above=1.0, block_above=1.0)
    return changed


def _measure(
    name: str, model: Model, posts: Dataset, label_map: Mapping[str, str] | None, seed: int
) -> tuple[Entry, Scored]:
    targets = match_data(model, posts, label_map)
    # The first call loads kernels and weights.
    model.estimator.expect(len(posts))
    model.classify(posts.texts[:1])
    start, found = time.perf_counter(), model.classify(posts.texts)
    seconds, scored = time.perf_counter() - start, Scored(model, model.policy_.harmful, found, posts, targets)
    evaluation = Evaluator(scored, seed).evaluate()
    entry = Entry(
        name=name,
        kind=model.kind,
        evaluation=evaluation,
        roc_auc=_roc_auc(evaluation),
        training_seconds=model.training_seconds_,
        seconds_per_post=seconds / len(posts),
        parameters=model.estimator.count_parameters(),
        breaches=[],
    )
    return entry, scored


def _roc_auc(evaluation: Evaluation) -> float | None:
    if evaluation.detection and evaluation.detection.curve:
        return evaluation.detection.curve.roc_auc
    areas = [scores.curve.roc_auc for scores in evaluation.per_class.values() if scores.curve]
    return float(np.mean(areas)) if areas else None
