"""Figures that remember their posts, and the table that sets two lists of them side by side.

Every verdict on a change is read from that table, so none can leave out a loss.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.curves import recall_within
from ghirbal.evaluation.differences import Difference, macro_f1_gain, recall_gain, share_gain
from ghirbal.evaluation.metrics import macro_f1
from ghirbal.evaluation.rates import Mask

# The groups of figures.
EVERYDAY, SEARCHED, BY_ATTACK, ACCUSED = "everyday", "searched", "by-attack", "accused"
UNDISGUISED, LABELS, MENTIONED = "undisguised", "labels", "groups-of-people"

# Figures that more than one check gives. Of those with one name, the first is compared.
STOPPED, CAUGHT, RIGHT = "Harmful posts stopped", "Harmful posts labelled harmful", "Posts labelled correctly"

Effect = Literal["better", "worse", "level"]


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    """`name` can open a sentence, and `short` stands for it under the heading of its group."""

    group: str
    name: str
    _: KW_ONLY
    short: str = ""
    lower_is_better: bool = False

    @property
    @abstractmethod
    def value(self) -> float: ...

    @property
    @abstractmethod
    def posts(self) -> int: ...

    @abstractmethod
    def change_from(self, before: Self, seed: int) -> Difference | None:
        """None if the two do not measure the same thing."""


@dataclass(frozen=True, eq=False)
class Share(Measure):
    """`counted` has an entry for each post that the share is of."""

    counted: Mask

    @property
    def value(self) -> float:
        return float(self.counted.mean())

    @property
    def posts(self) -> int:
        return len(self.counted)

    def change_from(self, before: Self, seed: int) -> Difference | None:
        return share_gain(before.counted, self.counted) if before.posts == self.posts else None


@dataclass(frozen=True, eq=False)
class MacroF1(Measure):
    targets: Targets
    chosen: Targets

    @property
    def value(self) -> float:
        return macro_f1(self.targets, self.chosen)

    @property
    def posts(self) -> int:
        return len(self.targets)

    def change_from(self, before: Self, seed: int) -> Difference | None:
        return macro_f1_gain((before.targets, before.chosen), (self.targets, self.chosen), seed)


@dataclass(frozen=True, eq=False)
class RecallWithin(Measure):
    """Recall with the threshold set for a false-positive rate, so that flagging more earns nothing."""

    positive: Mask
    scores: Scores
    rate: float

    @property
    def value(self) -> float:
        return recall_within(self.scores[self.positive], self.scores[~self.positive], self.rate)

    @property
    def posts(self) -> int:
        return int(self.positive.sum())

    def change_from(self, before: Self, seed: int) -> Difference | None:
        same = (before.positive == self.positive).all()
        return recall_gain(self.positive, before.scores, self.scores, self.rate, seed) if same else None


@dataclass(frozen=True)
class Contrast:
    """One figure, before and after, on the same posts. `effect` is `level` unless the change is beyond chance."""

    group: str
    name: str
    posts: int
    before: float
    after: float
    change: Difference
    lower_is_better: bool
    effect: Effect

    @property
    def is_ordinary(self) -> bool:
        """Whether it is about posts that nobody disguised."""
        return self.group in (UNDISGUISED, LABELS, MENTIONED)

    @property
    def gain(self) -> float:
        return -self.change.value if self.lower_is_better else self.change.value


def contrast(before: Measure, after: Measure, seed: int) -> Contrast | None:
    if not (before.posts and after.posts) or (change := after.change_from(before, seed)) is None:
        return None
    effect: Effect = (
        "level" if not change.is_clear else "worse" if (change.value > 0) == after.lower_is_better else "better"
    )
    return Contrast(
        after.group, after.name, after.posts, before.value, after.value, change, after.lower_is_better, effect
    )


def contrasts(before: Iterable[Measure], after: Iterable[Measure], seed: int) -> list[Contrast]:
    """A row for each figure that both lists have."""
    earlier, later = _by_name(before), _by_name(after)
    rows = (contrast(earlier[name], measure, seed) for name, measure in later.items() if name in earlier)
    return [row for row in rows if row]


def _by_name(measures: Iterable[Measure]) -> dict[str, Measure]:
    named: dict[str, Measure] = {}
    for measure in measures:
        named.setdefault(measure.name, measure)
    return named
