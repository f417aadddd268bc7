"""Labelled posts with a model's answers, post by post."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ghirbal.data import Dataset
from ghirbal.estimators.scores import Scores, Targets
from ghirbal.evaluation.categories import categories_of, has_category
from ghirbal.evaluation.curves import FALSE_POSITIVE_RATES
from ghirbal.evaluation.measures import (
    CAUGHT,
    LABELS,
    RIGHT,
    STOPPED,
    UNDISGUISED,
    MacroF1,
    Measure,
    RecallWithin,
    Share,
)
from ghirbal.evaluation.rates import Mask
from ghirbal.models import Model, Predictions, harmful_classes, match_data
from ghirbal.progress import track
from ghirbal.text.packed import chunks

# A threshold that rests on fewer harmless posts above it is noise.
_FEWEST_FALSE_POSITIVES = 2


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model says of some posts. `harmful` holds the positions of the classes that count as harmful."""

    model: Model
    harmful: tuple[int, ...]
    found: Predictions

    @classmethod
    def to(cls, texts: Sequence[str], model: Model, harmful: Sequence[str] | None = None) -> Self:
        model.estimator.expect(len(texts))
        return cls(model, harmful_positions(model, harmful), model.classify(texts))

    @cached_property
    def chosen(self) -> Targets:
        chosen: Targets = (self.found.labels[:, None] == self.model.classes_).argmax(axis=1)
        return chosen

    @cached_property
    def flagged(self) -> Mask:
        return np.isin(self.chosen, self.harmful)

    @cached_property
    def risks(self) -> Scores:
        return replace(self.model.policy_, harmful=self.harmful).risk(self.found.probabilities)

    @property
    def decisions(self) -> NDArray[np.str_] | None:
        """The thresholds were set for the model's own harmful classes, and mean nothing for others."""
        return self.found.decisions if self.harmful == self.model.policy_.harmful else None

    @cached_property
    def stopped(self) -> Mask:
        """Reviewed or blocked; or, where there are no decisions, labelled harmful."""
        return self.flagged if self.decisions is None else self.decisions != "allow"


def harmful_positions(model: Model, harmful: Sequence[str] | None) -> tuple[int, ...]:
    return model.policy_.harmful if harmful is None else harmful_classes(model.classes_, harmful)


@dataclass(frozen=True, eq=False)
class Scored(Answers):
    data: Dataset
    targets: Targets

    @classmethod
    def of(
        cls,
        model: Model,
        data: Dataset,
        label_map: Mapping[str, str] | None = None,
        harmful: Sequence[str] | None = None,
    ) -> Self:
        positions, targets = harmful_positions(model, harmful), match_data(model, data, label_map)
        model.estimator.expect(len(data))
        found = Predictions.joined([model.classify(chunk) for chunk in track(chunks(data.texts), "Scoring")])
        return cls(model, positions, found, data, targets)

    @cached_property
    def is_harmful(self) -> Mask:
        return np.isin(self.targets, self.harmful)

    @cached_property
    def categories(self) -> dict[str, Scores]:
        return categories_of(self.data, self.is_harmful)

    @cached_property
    def names(self) -> list[str]:
        """The classes as the data spells them, to compare models by. One with several labels keeps its name."""
        spellings = [{str(self.data.labels[row]) for row in np.flatnonzero(self.targets == at)} for at in self._classes]
        own = map(str, self.model.classes_)
        return [labels.pop() if len(labels) == 1 else name for labels, name in zip(spellings, own, strict=True)]

    def measures(self) -> list[Measure]:
        """Every figure on these posts that a change of model can make better or worse."""
        right, measures = self.chosen == self.targets, list(self._harm_measures() if self.harmful else ())
        if len(np.unique(self.targets)) > 1:
            measures.append(MacroF1(LABELS, "Macro-F1", self.targets, self.chosen))
        measures.append(Share(LABELS, RIGHT, right))
        for at, name in enumerate(self.names):
            # A class that is alone on its side of the line has its figure above.
            if sum((other in self.harmful) == (at in self.harmful) for other in self._classes) > 1:
                measures.append(Share(LABELS, f"Posts of {name} labelled {name}", right[self.targets == at]))
        return [measure for measure in measures if measure.posts]

    @property
    def _classes(self) -> range:
        return range(len(self.model.classes_))

    def _harm_measures(self) -> Iterator[Measure]:
        harmful, harmless = self.is_harmful, ~self.is_harmful
        if self.decisions is not None:
            blocked = self.decisions == "block"
            yield Share(UNDISGUISED, STOPPED, self.stopped[harmful])
            yield Share(UNDISGUISED, "Harmful posts blocked", blocked[harmful])
            yield Share(UNDISGUISED, "Harmless posts stopped", self.stopped[harmless], lower_is_better=True)
            yield Share(UNDISGUISED, "Harmless posts blocked", blocked[harmless], lower_is_better=True)
        yield Share(UNDISGUISED, CAUGHT, self.flagged[harmful])
        yield Share(UNDISGUISED, "Harmless posts labelled harmful", self.flagged[harmless], lower_is_better=True)
        for name, shares in self.categories.items():
            yield Share(UNDISGUISED, f"Posts of {name} stopped", self.stopped[harmful & has_category(shares)])
        for rate in FALSE_POSITIVE_RATES:
            if rate * harmless.sum() >= _FEWEST_FALSE_POSITIVES:
                name = f"Harmful posts caught at {rate:.0%} false positives"
                yield RecallWithin(UNDISGUISED, name, harmful, self.risks, rate)
