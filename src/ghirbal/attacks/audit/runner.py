"""Advances many searches at once, so that the model sees full batches. It alone counts queries and declares success."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ghirbal.attacks.attack import Attack, Goal, Post, Search
from ghirbal.attacks.audit.goals import with_stops
from ghirbal.disguises.editor import Editor
from ghirbal.disguises.edits import Draft, apply_edits
from ghirbal.estimators.scores import Scores
from ghirbal.models import Model, Scorer

_ACTIVE_SEARCHES = 128
_ACTIVE_CHARACTERS = 500_000


class Task(NamedTuple):
    """A post to attack, with its probabilities as it stands."""

    id: int
    text: str
    goal: Goal
    probabilities: Scores


@dataclass
class Job:
    """One attack on one post. `outcome` is set when it is over."""

    task: Task
    post: Post
    search: Search
    request: list[str] | Draft
    queries: int = 0
    outcome: str | None = None
    # The confirmed success, and the model's probabilities for it.
    success: tuple[Draft, Scores] | None = None


@dataclass
class Runner:
    scorer: Scorer
    attack: Attack
    labels_only: bool = False
    seed: int = 0

    @property
    def model(self) -> Model:
        return self.scorer.model

    def run(self, tasks: Iterable[Task]) -> Iterator[Job]:
        """Each job as it ends, which is not the order of the tasks."""
        waiting, active = iter(tasks), deque[Job]()
        while True:
            self._admit(waiting, active)
            if not active:
                return
            self._answer(active)
            self._confirm([job for job in active if job.outcome is None and isinstance(job.request, Draft)])
            yield from (job for job in active if job.outcome)
            active = deque(job for job in active if not job.outcome)

    def _admit(self, waiting: Iterator[Task], active: deque[Job]) -> None:
        characters = sum(len(job.task.text) for job in active)
        for task in islice(waiting, _ACTIVE_SEARCHES - len(active)):
            active.append(self._start(task))
            characters += len(task.text)
            if characters > _ACTIVE_CHARACTERS:
                break

    def _start(self, task: Task) -> Job:
        margin = task.goal.margins(self._shown(task.probabilities[None]))[0]
        editor = Editor(task.text, self.attack.guard, self.seed)
        post = Post(editor, task.goal, margin, self.attack.edits, self._budget(task), self.labels_only)
        job = Job(task, post, self.attack.search(post), [])
        self._advance(job, None)
        return job

    def _budget(self, task: Task) -> float:
        return (self.attack.accusing_queries if task.goal.accuses else None) or self.attack.queries or math.inf

    def _advance(self, job: Job, answer: Scores | None) -> None:
        try:
            job.request = next(job.search) if answer is None else job.search.send(answer)
        except StopIteration:
            job.outcome = "resisted" if job.post.closest else "nothing_to_edit"
            return
        if isinstance(job.request, list) and job.queries + len(job.request) > self._budget(job.task):
            job.outcome = "out_of_budget"

    def _answer(self, active: deque[Job]) -> None:
        asking: list[tuple[Job, int]] = []
        texts: list[str] = []
        for job in active:
            if job.outcome is None and isinstance(job.request, list):
                asking.append((job, len(job.request)))
                texts += job.request
        goals = [job.task.goal for job, count in asking for _ in range(count if self.model.rules else 0)]
        answers, start = self._shown(with_stops(self.model, texts, self.scorer(texts), goals)), 0
        for job, count in asking:
            job.queries += count
            job.post.queries_left = self._budget(job.task) - job.queries
            self._advance(job, answers[start : start + count])
            start += count

    def _shown(self, probabilities: Scores) -> Scores:
        if not self.labels_only:
            return probabilities
        return np.eye(probabilities.shape[1])[self.model.policy_.choose(probabilities)]

    def _confirm(self, jobs: list[Job]) -> None:
        """A claim must keep to the budget, and fool both the model and its exact form, without the cache."""
        claims = [
            (job, job.request)
            for job in jobs
            if isinstance(job.request, Draft) and self._is_lawful(job.task, job.request)
        ]
        if claims:
            texts, exact = [draft.text for _, draft in claims], self.model.exact()
            usual = self.model.predict_proba(texts)
            usual = with_stops(self.model, texts, usual, [job.task.goal for job, _ in claims])
            precise = usual if exact is self.model else exact.predict_proba(texts)
            for (job, draft), first, second in zip(claims, usual, precise, strict=True):
                if job.task.goal.met(first) and job.task.goal.met(second):
                    job.outcome, job.success = "fooled", (draft, first)
        for job in jobs:
            if job.outcome is None:
                self._advance(job, None)

    def _is_lawful(self, task: Task, draft: Draft) -> bool:
        return 0 < len(draft.edits) <= self.attack.edits and draft.text == apply_edits(task.text, draft.edits)
