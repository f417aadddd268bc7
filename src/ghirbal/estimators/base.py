"""The contract that every estimator keeps: it learns from prepared texts and targets, and gives logits."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from ghirbal.errors import InputError
from ghirbal.estimators.examples import HeldOut, Training
from ghirbal.estimators.scores import Scores
from ghirbal.estimators.settings import assign, plain
from ghirbal.files import StrPath
from ghirbal.text import Profile, get_profile
from ghirbal.text.packed import Packed, pack
from ghirbal.text.steps import Reading, Spans


class Expense(IntEnum):
    """What a query costs."""

    # Microseconds a post, and safe to run in several threads.
    LIGHT = 0
    MODERATE = 1
    # A network: hundreds of times a light estimator's time, on every core.
    HEAVY = 2


class AttackBudget(NamedTuple):
    """What one round of adversarial training may spend: posts attacked, and queries for each."""

    posts: int
    queries: int


@dataclass(frozen=True)
class Task:
    """All that an estimator knows of the model around it."""

    # The columns of targets and of logits: the classes, then the categories.
    classes: Sequence[str]
    categories: Sequence[str]
    # Positions among the classes.
    harmful: tuple[int, ...]
    profile: Profile
    defended: bool
    balance: str
    seed: int
    # What calibration multiplies the classes' logits by.
    scale: float = 1.0


class Texts(NamedTuple):
    """Posts to score."""

    # As the user gave them. Only an estimator that declares `reads_written` may use them.
    written: Packed
    # What the profile and the estimator's `rereading` made of them.
    reading: Reading
    # If not, only written words and disguises with no innocent reading may count.
    guessing: bool = True

    @classmethod
    def of(cls, prepared: Sequence[str], rereading: Profile | None = None) -> Self:
        """For texts that have been through the profile already."""
        packed = pack(prepared)
        return cls(packed, rereading.read(packed) if rereading else Reading.of(packed))

    @property
    def prepared(self) -> Packed:
        return self.reading.texts

    @property
    def normalised(self) -> Packed:
        """Cleaned, with nothing restored. It needs `reads_written`."""
        return get_profile("default").apply(self.written)


@dataclass(eq=False, kw_only=True)
class Estimator(ABC):
    """A subclass is a dataclass of settings that JSON can hold, and writes `learn`, `logits`, `save` and `load`.

    It keeps what it learns in attributes that end with `_`, and replaces these rather than change them in place, so
    that a shallow copy can go on learning alone.
    """

    # The name in `models.registry`.
    kind: ClassVar[str]
    # The profile of the defence, and the adversarial training that `ghirbal.train` gives by default.
    defence: ClassVar[str] = "defended"
    default_rounds: ClassVar[int] = 1
    attack_budget: ClassVar[AttackBudget] = AttackBudget(posts=200, queries=50)

    # Whether it is Ghirbal's own: one that can be trained, and that saving stores whole.
    is_own: ClassVar[bool] = True
    # Whether `learn` goes on from the weights at hand, rather than start again.
    learns_on: ClassVar[bool] = False
    learns_categories: ClassVar[bool] = False
    needs_calibration: ClassVar[bool] = True
    # Whether `logits` itself guesses at disguises, and so heeds `Texts.guessing`.
    guesses: ClassVar[bool] = False
    # Whether two posts with the same prepared text may get different logits.
    reads_written: ClassVar[bool] = False

    expense = Expense.MODERATE
    # Whether it is a copy that `exact` made.
    is_exact = False

    @abstractmethod
    def learn(self, training: Training, prepared: list[str], task: Task) -> HeldOut:
        """Learn from the texts as the profile left them. Hardening calls this again, with examples added."""

    @abstractmethod
    def logits(self, texts: Texts, task: Task) -> Scores:
        """An uncalibrated score for each text and each class, then each category."""

    @abstractmethod
    def save(self, folder: Path) -> dict[str, Any]:
        """Write the learned arrays, and return any small state for the manifest."""

    @abstractmethod
    def load(self, folder: Path, state: dict[str, Any], task: Task) -> None: ...

    def settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def takes(self, name: str) -> bool:
        return name in self.settings()

    def set(self, name: str, value: Any) -> None:
        assign(self, name, value)

    def saved_settings(self) -> dict[str, Any]:
        """Without what belongs to this machine."""
        return plain({name: None if name == "checkpoints" else value for name, value in self.settings().items()})

    def check(self) -> None:  # noqa: B027
        """Refuse bad settings before any long work."""

    def own_profile(self, texts: Sequence[str]) -> Profile:
        """Preparation that it needs after the defence, given the raw training texts."""
        return get_profile("none")

    def begin(self, training: Training, corpus: Sequence[str], task: Task) -> Profile:
        """Called once the profile is fitted, before any `learn`. Gives the profile that the model is to keep."""
        return task.profile

    def rereading(self, task: Task) -> Profile:
        """Steps that were learned with the weights, and so follow the profile."""
        return get_profile("none")

    def assess(self, texts: Texts, task: Task) -> tuple[Scores, Reading]:
        """The logits, and the reading with whatever the models inside this estimator noticed."""
        return self.logits(texts, task), texts.reading

    def expect(self, texts: float) -> None:  # noqa: B027
        """Told before a job how many texts it may ask about, so that it can say what that costs."""

    def with_guesses(self, texts: Sequence[str]) -> list[str]:
        """Raw posts with the words that `logits` guessed, if it `guesses`, in the place of their disguises."""
        return list(texts)

    def copy(self) -> Self:
        return copy.copy(self)

    def exact(self) -> Self:
        """Without approximations such as int8; most have none."""
        return self

    def internals(self) -> tuple[str, ...]:
        """Which of the methods `saliency` and `attention` it has."""
        return ()

    def saliency(self, text: str, target: int, task: Task) -> tuple[Spans, Scores]:
        """Spans of a prepared text, and the gradient times input of each for that class."""
        raise NotImplementedError

    def attention_weights(self, text: str, task: Task) -> tuple[Spans, Scores]:
        """Spans of a prepared text, and the attention that each gets."""
        raise NotImplementedError

    def count_parameters(self) -> int | None:
        """How many real numbers it has learned."""
        return None

    def history(self) -> list[dict[str, float]]:
        """A network's loss and accuracy after each epoch."""
        return []

    def parts(self) -> Sequence[Any]:
        """The whole models inside it."""
        return ()

    def learners(self) -> Sequence[Any]:
        """Those of its `parts` that are trained with it."""
        return ()

    def digest(self) -> str | None:
        """A hash of weights that came from outside."""
        return None

    def is_writer(self) -> bool:
        """False in all but one of several processes that train it together."""
        return True

    def export(self, folder: StrPath, task: Task) -> None:
        raise InputError(f"Only a transformer can be exported, and this is a {self.kind} model.")
