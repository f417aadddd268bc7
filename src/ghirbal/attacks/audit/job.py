"""Attacking a model with labelled posts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, fields, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from ghirbal import __version__
from ghirbal.attacks.attack import Attack
from ghirbal.attacks.audit.example import Example
from ghirbal.attacks.audit.goals import goals_by_class
from ghirbal.attacks.audit.log import appending, in_order
from ghirbal.attacks.audit.results import Audit
from ghirbal.attacks.audit.runner import Job, Runner, Task
from ghirbal.attacks.audit.stealth import EXPLANATION, compare, judge
from ghirbal.attacks.catalog import DEFAULT_SUITE, SUITES, Attacks, chosen_attacks
from ghirbal.attacks.papers.advchar import with_explainer
from ghirbal.attacks.similarity import angular, open_similarity, with_similarity
from ghirbal.data import Dataset, DataSource, read
from ghirbal.errors import InputError
from ghirbal.estimators.scores import Scores
from ghirbal.evaluation.categories import categories_of, has_category
from ghirbal.evaluation.rates import Mask
from ghirbal.evaluation.scored import harmful_positions
from ghirbal.evaluation.unseen import unseen_rows
from ghirbal.files import StrPath, digest, to_json
from ghirbal.limits import check_post_limit
from ghirbal.models import Model, ModelSource, Scorer, load, match_data, match_labels
from ghirbal.models.portable import Portable
from ghirbal.progress import progress
from ghirbal.workers import Workers

# An attack's name, and posts for it.
_Group = tuple[str, list[Task]]

# Posts wait for their unguarded attack in groups of this size, which bounds what an interruption loses.
_GROUP = 200
# Two models that agree on the data but treat disguises differently must not share a log.
DISGUISED = ("أَنْتَ غـبـي", "يا 7مار", "غ ب ي", "ﻏﺒﻲ کلب", "ya 7mar", "ىا عٮى", "y0u idіot")


def audit(
    model: ModelSource,
    data: DataSource,
    attacks: Attacks = None,
    *,
    output: StrPath | None = None,
    edits: int | None = None,
    queries: int | None = None,
    guard: bool = True,
    target: str | None = None,
    labels_only: bool = False,
    harmful: Sequence[str] | None = None,
    label_map: Mapping[str, str] | None = None,
    limit: int | None = None,
    include_seen: bool = False,
    explainer: str | None = None,
    explainer_samples: int | None = None,
    similarity: str | None = None,
    similarity_floor: float | None = None,
    seed: int = 0,
    overwrite: bool = False,
    ray: str | None = None,
    **options: Any,
) -> Audit:
    """Attack each post that the model labels correctly, or at least as harmful or harmless.

    Args:
        model: A model, its folder, or anything else that `load` opens.
        data: Labelled posts: a file, or anything else that `read` takes.
        attacks: Names of attacks or suites, or `Attack` objects. The default is the standard suite.
        output: A folder to log the examples in, which lets a stopped audit resume.
        edits: The most edits to a post, in place of each attack's own budget, which is mostly 5.
        queries: The most texts that the model is asked about for a post, in place of each attack's own budget.
        guard: Refuse edits that spell another common word.
        target: The class that attacks aim for. By default a post must cross between harmful and harmless.
        labels_only: Let attacks see the model's labels, and not its scores.
        harmful: The harmful classes, in place of the model's own choice.
        label_map: For each of the data's labels that the model does not know, its class.
        limit: Attack only this many of the first posts.
        include_seen: Also attack the public posts that the ready model learned from, if the model rests on it.
        explainer: Guides AdvChar (`lime` by default), and measures how far each success moved the explanation.
        explainer_samples: How many versions of a post the explainer may ask about.
        similarity: A sentence encoder, or `characters`, to measure how like its post each success is.
        similarity_floor: Successes with at least this similarity are counted apart.
        seed: The same seed gives the same result.
        overwrite: Replace an audit that `output` already holds.
        ray: A Ray cluster to work on: HOST:PORT, or "local".
        **options: Options for the attacks that have them, such as `kinds`.
    """
    chosen = chosen_attacks(attacks, options | {"edits": edits, "queries": queries, "guard": guard and None})
    chosen, explaining = with_explainer(chosen, explainer, explainer_samples)
    model, data = load(model), read(data)
    chosen, measuring = with_similarity(chosen, similarity, similarity_floor)
    harm = harmful_positions(model, harmful)
    aim = None if target is None else int(match_labels(model.classes_, [target], label_map, model.numbered_)[0])
    labels = match_data(model, data, label_map).tolist()
    unseen, seen = unseen_rows(np.zeros(len(data), bool) if include_seen else model.has_seen(data.texts))
    rows = _rows(unseen.tolist(), labels, aim, limit)
    texts, goals = [data.texts[row] for row in rows], goals_by_class(model, harm, aim)
    model.estimator.expect(len(texts) * (1 + sum(attack.most_queries for attack in chosen)) + len(DISGUISED))
    probabilities = model.predict_proba([*texts, *DISGUISED])
    tasks = [Task(row, texts[at], goals[labels[row]], probabilities[at]) for at, row in enumerate(rows)]
    truth = _Truth(labels, _categories(data, np.isin(labels, harm), rows), harm if aim is None else ())
    auditor = _Auditor(Portable(model), chosen, truth, labels_only, seed, explaining, measuring["measure"])
    settings = {
        "ghirbal": __version__,
        "model": model_digest(model, probabilities),
        "defended": model.defended,
        "trainable": model.estimator.is_own,
        "seen": seen and asdict(seen),
        "data": digest([texts, rows, [labels[row] for row in rows]]),
        "suite": _suite_name(attacks),
        "attacks": {attack.name: asdict(attack) for attack in chosen},
        "classes": auditor.names,
        "harmful": [auditor.names[position] for position in harm],
        "target": None if aim is None else auditor.names[aim],
        "guard": guard,
        "labels_only": labels_only,
        "seed": seed,
        "explainer": explaining,
        "similarity": measuring,
    }
    return auditor.run(tasks, json.loads(to_json(settings)), output, overwrite, Workers(1, ray))


def own_labels(model: Model, texts: list[str]) -> Dataset:
    """Unlabelled posts with the model's answers as their labels: an audit then counts how often an answer changes."""
    return Dataset(texts, [str(label) for label in model.predict(texts)])


def model_digest(model: Model, probabilities: Scores) -> str:
    """A model is known by its answers to the posts and to `DISGUISED`."""
    rules = [model.rules.digest] if model.rules else []
    return digest([model.kind, model.profile_.name, model.policy_.to_dict(), probabilities.round(4), *rules])


def _rows(rows: list[int], labels: list[int], target: int | None, limit: int | None) -> list[int]:
    check_post_limit(limit)
    rows = [row for row in rows if labels[row] != target][:limit]
    if not rows:
        raise InputError("There is no post to attack" + ("." if target is None else ": all have the target label."))
    return rows


def _categories(data: Dataset, is_harmful: Mask, rows: list[int]) -> dict[int, tuple[str, ...]]:
    marked = {name: has_category(shares) for name, shares in categories_of(data, is_harmful).items()}
    return {row: tuple(name for name in marked if marked[name][row]) for row in rows}


def _suite_name(attacks: Attacks) -> str | None:
    suites = (name for name in SUITES if attacks in (name, [name], (name,)))
    return next(suites, None) if attacks else DEFAULT_SUITE


@dataclass(frozen=True)
class _Truth:
    """Each post's label and categories, by its row. With `harmful` classes, success is crossing out of or into them."""

    labels: list[int]
    categories: dict[int, tuple[str, ...]]
    harmful: tuple[int, ...]

    def is_worth_attacking(self, row: int, predicted: int) -> bool:
        label = self.labels[row]
        return (predicted in self.harmful) == (label in self.harmful) if self.harmful else predicted == label


@dataclass
class _Auditor:
    portable: Portable
    attacks: list[Attack]
    truth: _Truth
    labels_only: bool
    seed: int
    explaining: dict[str, Any] | None
    similarity: str

    def __post_init__(self) -> None:
        self.model = self.portable.model
        self.names, self.scorer = [str(name) for name in self.model.classes_], Scorer(self.model)
        self.judge = judge(self.model, self.seed, **self.explaining) if self.explaining else None
        self.prepared = {attack.name: attack.prepared(self.model) for attack in self.attacks}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets the settings alone, and prepares the attacks itself."""
        return _Auditor, tuple(getattr(self, field.name) for field in fields(self))

    def run(
        self, tasks: list[Task], settings: dict[str, Any], output: StrPath | None, overwrite: bool, workers: Workers
    ) -> Audit:
        unlogged = nullcontext((list[Example](), lambda _: None))
        logged = unlogged if output is None else appending(Path(output), settings, overwrite)
        with (
            workers.running(self._examples) as run,
            logged as (examples, write),
            progress("Attacking", len(self.attacks) * len(tasks)) as advance,
        ):
            done = {(example.attack, example.id) for example in examples}
            advance(len(done))
            for _, found in run(self._groups(tasks, done)):
                for example in found:
                    write(example)
                    examples.append(example)
                    advance(1)
        return Audit(settings, in_order(examples, settings))

    def _groups(self, tasks: list[Task], done: set[tuple[str, int]]) -> Iterator[_Group]:
        for name in self.prepared:
            waiting = (task for task in tasks if (name, task.id) not in done)
            while group := list(islice(waiting, _GROUP)):
                yield name, group

    def _examples(self, group: _Group) -> Iterator[Example]:
        attack, tasks = self.prepared[group[0]], group[1]
        correct = [task for task in tasks if self.truth.is_worth_attacking(task.id, self._label(task.probabilities))]
        attacked = {task.id for task in correct}
        yield from (self._plain(attack, task, "already_wrong") for task in tasks if task.id not in attacked)
        held: dict[int, tuple[Task, Example]] = {}
        for job in self._jobs(attack, correct):
            if attack.unguarded and job.post.editor.refused and not job.success:
                held[job.task.id] = job.task, self._example(attack, job)
            else:
                yield self._example(attack, job)
        for job in self._jobs(replace(attack, guard=False), [task for task, _ in held.values()]):
            _, example = held[job.task.id]
            if job.success:
                example = replace(example, unguarded=job.success[0].text, unguarded_edits=len(job.success[0].edits))
            yield example

    def _jobs(self, attack: Attack, tasks: Iterable[Task]) -> Iterator[Job]:
        return Runner(self.scorer, attack, self.labels_only, self.seed).run(tasks)

    def _label(self, probabilities: Any) -> int:
        return int(self.model.policy_.choose(probabilities[None])[0])

    def _plain(self, attack: Attack, task: Task, outcome: str, **found: Any) -> Example:
        label, predicted = self.names[self.truth.labels[task.id]], self.names[self._label(task.probabilities)]
        return Example(
            task.id,
            attack.name,
            task.text,
            label,
            predicted,
            outcome,
            categories=self.truth.categories[task.id],
            **found,
        )

    def _example(self, attack: Attack, job: Job) -> Example:
        found: dict[str, Any] = {"queries": job.queries, "extra": job.post.extra}
        if job.success:
            (text, changes), probabilities = job.success
            wrong, cosine = self._label(probabilities), open_similarity(self.similarity)(job.task.text, text)
            found |= {
                "adversarial": text,
                "adversarial_label": self.names[wrong],
                "confidence": float(probabilities[wrong]),
                "edits": len(changes),
                "perturbation": Levenshtein.distance(job.task.text, text, score_hint=32) / max(1, len(job.task.text)),
                "cosine": round(cosine, 6),
                "angular": round(angular(cosine), 6),
                "changes": tuple(sorted(changes, key=lambda edit: edit[:2])),
            }
        example = self._plain(attack, job.task, str(job.outcome), **found)
        if self.judge and example.fooled:
            example.extra[EXPLANATION] = compare(self.judge, example)
        return example
