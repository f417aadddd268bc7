"""What every ensemble does: a weighted mean of its members' probabilities."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, Self

import numpy as np

from ghirbal.errors import InputError
from ghirbal.estimators.base import Estimator, Expense, Task, Texts
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.scores import Scores, Targets, log_of
from ghirbal.files import StrPath
from ghirbal.models.ensembles.mixing import Opinion, fitted_weights, on_common_rows, weighted_mean
from ghirbal.models.labels import match_labels
from ghirbal.models.model import Model
from ghirbal.models.policy import Policy
from ghirbal.models.registry import TRAINABLE, create, load
from ghirbal.progress import log
from ghirbal.text import Profile, get_profile
from ghirbal.text.steps import Reading, Spans

# A member that has one of these settings takes the ensemble's, unless it is given its own.
_PASSED_ON = {"encoder", "vectors", "checkpoints"}


@dataclass(eq=False, kw_only=True)
class Mixture(Estimator):
    """Each member prepares and defends text in its own way, so the mixture itself passes it on unchanged."""

    defence = "none"
    needs_calibration = False
    guesses = True

    fit_weights: bool = True
    vectors: StrPath | None = None
    checkpoints: StrPath | None = None

    def __post_init__(self) -> None:
        self.members_: list[Model] = []
        # Members that came trained are only weighed.
        self.fixed_: list[bool] = []

    @abstractmethod
    def _recipes(self) -> Sequence[Any]:
        """For each member: a model's name, its settings with the name under `model`, or a trained model."""

    @abstractmethod
    def _starting_weights(self, members: int) -> Scores: ...

    def begin(self, training: Training, corpus: Sequence[str], task: Task) -> Profile:
        if self.members_:
            for member in self.learners():
                member.defended = task.defended
        else:
            members = [self._member(recipe, task) for recipe in self._recipes()]
            self._adopt(members, [member.is_fitted for member in members], self._starting_weights(len(members)))
            if any(self.fixed_):
                log.warning(
                    "Trained members are weighed on these posts. If one has seen them, it will get too much weight."
                )
        for member in self.learners():
            member.classes_, member.policy_ = np.array(task.classes), Policy(task.harmful)
            member.profile_ = get_profile("none")
            member.resume(task.profile(training.texts), training.targets, corpus)
        for member in self.members_:
            _columns(member, task)
        return task.profile

    def _adopt(self, members: list[Model], fixed: list[bool], weights: Scores) -> None:
        self.members_, self.fixed_, self.weights_ = members, fixed, weights
        self.expense = max(Expense.MODERATE, *(member.estimator.expense for member in members))

    def _member(self, recipe: Any, task: Task) -> Model:
        if isinstance(recipe, Model) and not recipe.is_fitted:
            return recipe.copy()
        if not isinstance(recipe, Mapping) and not (isinstance(recipe, str) and recipe in TRAINABLE):
            return _trained(recipe)
        settings = {"model": recipe} if isinstance(recipe, str) else dict(recipe)
        name, own = str(settings.pop("model", "")), self.settings()
        taken = {setting: own[setting] for setting in create(name).get_params().keys() & own.keys() & _PASSED_ON}
        taken |= {"defended": task.defended, "balance": task.balance, "seed": task.seed}
        return create(name, **taken | settings)

    def parts(self) -> list[Model]:
        return self.members_

    def learners(self) -> list[Model]:
        return [member for member, fixed in zip(self.members_, self.fixed_, strict=True) if not fixed]

    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        # Last first: an encoder that cannot be had should fail before the other members have taken their time.
        opinions = [self.opinion(one, replace(training, texts=prepared), task) for one in reversed(self.members_)]
        return self.weigh(opinions[::-1], training.labels)

    def opinion(self, member: Model, training: Training, task: Task) -> Opinion:
        """Teach a member, and give what it says of the posts that it did not learn from."""
        if member in self.learners():
            log.info(f"Training the {member.kind} member")
            if held_out := member.learn(training).held_out_:
                return Opinion(held_out.rows, member.policy_.probabilities(held_out.logits))
        return Opinion(np.arange(training.originals), self.ask(member, training.texts[: training.originals], task))

    def ask(self, member: Model, texts: list[str], task: Task) -> Scores:
        """A member's probabilities, in the order of the ensemble's classes."""
        return member.predict_proba(texts)[:, _columns(member, task)]

    def weigh(self, opinions: Sequence[Opinion], labels: Targets) -> HeldOut:
        (rows, probabilities), start = on_common_rows(opinions), self._starting_weights(len(opinions))
        self.weights_ = fitted_weights(probabilities, labels[rows], start) if self.fit_weights else start
        return HeldOut(rows, log_of(weighted_mean(self.weights_, probabilities)))

    def logits(self, texts: Texts, task: Task) -> Scores:
        return self.assess(texts, task)[0]

    def assess(self, texts: Texts, task: Task) -> tuple[Scores, Reading]:
        answers = [member.assess(texts.prepared, texts.guessing) for member in self.members_]
        pairs = zip(self.members_, answers, strict=True)
        mean = weighted_mean(self.weights_, [found.probabilities[:, _columns(one, task)] for one, found in pairs])
        return log_of(mean), reduce(Reading.then, [*(found.reading for found in answers), texts.reading])

    def copy(self) -> Self:
        fresh = super().copy()
        fresh.members_ = [member.copy() for member in self.members_]
        return fresh

    def exact(self) -> Self:
        exact = super().copy()
        exact.members_, exact.is_exact = [member.exact() for member in self.members_], True
        return exact

    def count_parameters(self) -> int | None:
        counts = [member.estimator.count_parameters() for member in self.members_]
        return None if None in counts else sum(filter(None, counts))

    def internals(self) -> tuple[str, ...]:
        return ("attention",) if self._attentive() else ()

    def _attentive(self) -> list[int]:
        return [place for place, member in enumerate(self.members_) if "attention" in member.estimator.internals()]

    def attention_weights(self, text: str, task: Task) -> tuple[Spans, Scores]:
        """The weighted mean over the members that have attention."""
        spans, weights, places = [], [], self._attentive()
        for place in places:
            member = self.members_[place]
            aligned, share = member.profile_.align(text), self.weights_[place] / (self.weights_[places].sum() or 1)
            pieces = member.estimator.attention_weights(aligned.text, member.task)
            for (start, end), weight in zip(*pieces, strict=True):
                if start < end:
                    spans.append(aligned.source_of(start, end))
                    weights.append(share * weight)
        return np.array(spans, np.int64).reshape(-1, 2), np.array(weights)

    def save(self, folder: Path) -> dict[str, Any]:
        for number, member in enumerate(self.members_, 1):
            member.save(folder / f"member-{number}")
        return {"weights": self.weights_, "fixed": self.fixed_}

    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None:
        members = [load(folder / f"member-{number}") for number in range(1, len(state["weights"]) + 1)]
        self._adopt(members, state["fixed"], np.array(state["weights"], float))


def _columns(member: Model, task: Task) -> Targets:
    theirs, ours = list(map(str, member.classes_)), list(task.classes)
    if theirs == ours:
        return np.arange(len(ours))
    if len(theirs) != len(ours):
        raise InputError(f"A member's classes are {', '.join(theirs)}, but the data's are {', '.join(ours)}.")
    return match_labels(theirs, ours, numbered=member.numbered_)


def _trained(source: Any) -> Model:
    if isinstance(source, str) and not (Path(source).expanduser().exists() or {"/", ":"} & set(source)):
        raise InputError(f"The member {source!r} is no folder, and not one of: {', '.join(TRAINABLE)}.")
    return load(source)
