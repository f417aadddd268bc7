"""What every ensemble does: a weighted mean of its members' probabilities."""

import copy
import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from ghirbal.estimators.scores import Scores, Targets, log_of

from ghirbal.errors import InputError
from ghirbal.files import StrPath
from ghirbal.models.ensembles.mixing import Opinion, fitted_weights, on_common_rows, weighted_mean
from ghirbal.models.labels import match_labels
from ghirbal.models.model import Model
from ghirbal.models.policy import Policy
from ghirbal.models.registry import TRAINABLE, create, load
from ghirbal.progress import log
from ghirbal.text.packed import Packed, as_texts
from ghirbal.text.steps import Reading, Spans

if TYPE_CHECKING:
    from ghirbal.estimators.examples import HeldOut, Training

Weigher = Callable[..., tuple[Spans, Scores]]

# A member that has one of these settings takes the ensemble's, unless it is given its own.
_PASSED_ON = ("defended", "harmful", "balance", "seed", "encoder", "vectors", "checkpoints")


@dataclass(eq=False, kw_only=True)
class Mixture(Model):
    """Each member prepares and defends text in its own way, so the mixture itself passes it on unchanged."""

    defence = "none"
    default_rounds = 0
    needs_calibration = False
    guesses = True

    fit_weights: bool = True
    vectors: StrPath | None = None
    checkpoints: StrPath | None = None

    @abstractmethod
    def _recipes(self) -> Sequence[Any]:
        """For each member: a model's name, its settings with the name under `model`, or a trained model."""

    @abstractmethod
    def _starting_weights(self, members: int) -> Scores: ...

    def start(self, texts: Iterable[str], labels: Iterable[Any], corpus: Iterable[str] = ()) -> Training:
        self.members_: list[Model] = [self._member(recipe) for recipe in self._recipes()]
        # Members that came trained are only weighed.
        self.fixed_: list[bool] = [hasattr(member, "classes_") for member in self.members_]
        self.weights_: Scores = self._starting_weights(len(self.members_))
        if any(self.fixed_):
            log.warning(
                "Trained members are weighed on these posts. If one has seen them, it will get too much weight."
            )
        return super().start(texts, labels, corpus)

    def resume(self, texts: Iterable[str], targets: Targets, corpus: Iterable[str] = ()) -> Training:
        texts, corpus = as_texts(texts), list(corpus)
        training = super().resume(texts, targets, corpus)
        for member in self.learners_:
            member.classes_, member.policy_ = self.classes_, Policy(self.policy_.harmful)
            member.resume(self.profile_(texts), targets, corpus)
        for member in self.members_:
            self._columns(member)
        return training

    @property
    def learners_(self) -> list[Model]:
        return [member for member, fixed in zip(self.members_, self.fixed_, strict=True) if not fixed]

    def set_params(self, **settings: Any) -> Self:
        if "defended" in settings and hasattr(self, "members_"):
            for member in self.learners_:
                member.defended = settings["defended"]
        return super().set_params(**settings)

    def opinion(self, member: Model, training: Training) -> Opinion:
        """Teach a member, and give what it says of the posts that it did not learn from."""
        if member in self.learners_:
            log.info(f"Training the {member.kind} member")
            rows, logits = member.learn(training).held_out_
            return Opinion(rows, member.policy_.probabilities(logits))
        return Opinion(np.arange(training.originals), self.ask(member, training.texts[: training.originals]))

    def ask(self, member: Model, texts: list[str]) -> Scores:
        """A member's probabilities, in the order of the ensemble's classes."""
        return member.predict_proba(texts)[:, self._columns(member)]

    def weigh(self, opinions: Sequence[Opinion], targets: Targets) -> HeldOut:
        from ghirbal.estimators.examples import HeldOut

        (rows, probabilities), start = on_common_rows(opinions), self._starting_weights(len(opinions))
        self.weights_ = fitted_weights(probabilities, targets[rows], start) if self.fit_weights else start
        return HeldOut(rows, log_of(weighted_mean(self.weights_, probabilities)))

    def exact(self) -> Self:
        exact = copy.copy(self)
        exact.members_ = [member.exact() for member in self.members_]
        return exact

    def trainable_copy(self) -> Self:
        fresh, learners = copy.copy(self), self.learners_
        fresh.members_ = [member.trainable_copy() if member in learners else member for member in self.members_]
        return fresh

    @property
    def attention_weights(self) -> Weigher | None:
        """The weighted mean over the members that have attention."""
        able = [place for place, member in enumerate(self.members_) if getattr(member, "attention_weights", None)]
        return partial(self._attention, able) if able else None

    def _attention(self, places: list[int], text: str) -> tuple[Spans, Scores]:
        spans, weights = [], []
        for place in places:
            member: Any = self.members_[place]
            aligned, share = member.profile_.align(text), self.weights_[place] / (self.weights_[places].sum() or 1)
            for (start, end), weight in zip(*member.attention_weights(aligned.text), strict=True):
                if start < end:
                    spans.append(aligned.source_of(start, end))
                    weights.append(share * weight)
        return np.array(spans, np.int64).reshape(-1, 2), np.array(weights)

    def _member(self, recipe: Any) -> Model:
        if isinstance(recipe, Model) and not hasattr(recipe, "classes_"):
            return copy.copy(recipe)
        if not isinstance(recipe, Mapping) and not (isinstance(recipe, str) and recipe in TRAINABLE):
            return _trained(recipe)
        settings = {"model": recipe} if isinstance(recipe, str) else dict(recipe)
        name, own = str(settings.pop("model", "")), self.get_params()
        taken = create(name).get_params().keys() & own.keys() & set(_PASSED_ON)
        return create(name, **{setting: own[setting] for setting in taken} | settings)

    def _columns(self, member: Model) -> Targets:
        theirs, ours = list(map(str, member.classes_)), list(map(str, self.classes_))
        if theirs == ours:
            return np.arange(len(ours))
        if len(theirs) != len(ours):
            raise InputError(f"A member's classes are {', '.join(theirs)}, but the data's are {', '.join(ours)}.")
        return match_labels(theirs, ours, numbered=member.numbered_)

    def _learn(self, training: Training, prepared: list[str]) -> HeldOut:
        # Last first: an encoder that cannot be had should fail before the other members have taken their time.
        opinions = [self.opinion(member, replace(training, texts=prepared)) for member in reversed(self.members_)]
        return self.weigh(opinions[::-1], training.targets)

    def _logits(self, prepared: Packed, guessing: bool = True) -> Scores:
        return self._poll(Reading.of(prepared), guessing)[0]

    def assess(self, texts: Packed, guessing: bool = True) -> tuple[Scores, Reading]:
        logits, reading = self._poll(self.reader(guessing).read(texts), guessing)
        return self.policy_.probabilities(logits), reading

    def _poll(self, reading: Reading, guessing: bool) -> tuple[Scores, Reading]:
        """The members' mean as logits, and the reading with what any of them noticed."""
        answers, noticed = zip(*(member.assess(reading.texts, guessing) for member in self.members_), strict=True)
        ordered = [answer[:, self._columns(member)] for member, answer in zip(self.members_, answers, strict=True)]
        return log_of(weighted_mean(self.weights_, ordered)), reduce(Reading.then, (*noticed, reading))

    def save(self, folder: StrPath) -> None:
        self._check_fitted()
        Model.save(self._portable(), folder)

    def _portable(self) -> Self:
        portable = copy.copy(self)
        vars(portable).update(plain(self.get_params()), checkpoints=None)
        return portable

    def _save(self, folder: Path) -> dict[str, Any]:
        for number, member in enumerate(self.members_, 1):
            member.save(folder / f"member-{number}")
        return {"weights": self.weights_, "fixed": self.fixed_}

    def _load(self, folder: Path, state: dict[str, Any]) -> None:
        self.weights_, self.fixed_ = np.array(state["weights"]), state["fixed"]
        self.members_ = [load(folder / f"member-{number}") for number in range(1, len(self.weights_) + 1)]


def plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings as JSON can hold them: arrays become lists, and paths text."""
    return dict(json.loads(json.dumps(settings, default=lambda value: getattr(value, "tolist", value.__str__)())))


def _trained(source: Any) -> Model:
    if isinstance(source, str) and not (Path(source).expanduser().exists() or {"/", ":"} & set(source)):
        raise InputError(f"The member {source!r} is no folder, and not one of: {', '.join(TRAINABLE)}.")
    return load(source)
