"""Whether the successes of a saved audit carry over to other models and other explainers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ghirbal.attacks.audit.example import Example
from ghirbal.attacks.audit.goals import goals_by_class, with_stops
from ghirbal.attacks.audit.results import Audit
from ghirbal.attacks.audit.stealth import Overlap, compare, judge
from ghirbal.errors import InputError
from ghirbal.models import Model, Scorer, match_labels
from ghirbal.progress import track

# The audited model gives the logged confidences to within this on average, in integers or in float32.
_SAME_MODEL = 0.01


class Transfer(NamedTuple):
    """Of the successes whose original the model labels correctly (`tried`), how many fool it too, and how surely."""

    tried: int
    fooled: int
    success_rate: float | None
    confidence: float | None


@dataclass(frozen=True)
class AttackLog:
    """One attack of one audit."""

    name: str
    audit: Audit
    attack: str

    @cached_property
    def successes(self) -> list[Example]:
        return [example for example in self.audit.examples if example.attack == self.attack and example.fooled]

    @property
    def measured_by(self) -> dict[str, Any]:
        """The `method` and `samples` behind the logged IoU; empty if there is none."""
        return self.audit.settings.get("explainer") or {}

    def to_model(self, scorer: Scorer, label_map: dict[str, str]) -> Transfer:
        """Success means what it meant in the audit: the same target, and the same line between harmful and harmless."""
        model, settings = scorer.model, self.audit.settings
        place = dict(zip(settings["classes"], self._places(model, label_map), strict=True))
        goals = goals_by_class(model, [place[name] for name in settings["harmful"]], place.get(settings["target"]))
        before = model.policy_.choose(scorer([example.text for example in self.successes]))
        tried = [one for one, label in zip(self.successes, before, strict=True) if label == place[one.label]]
        texts = [str(example.adversarial) for example in tried]
        scores = with_stops(model, texts, scorer(texts), [goals[place[example.label]] for example in tried])
        answers = zip(tried, scores, model.policy_.choose(scores), strict=True)
        sure = [float(row[label]) for example, row, label in answers if goals[place[example.label]].met(row)]
        return Transfer(len(tried), len(sure), len(sure) / len(tried) if tried else None, fmean(sure) if sure else None)

    def audited_model(self, scorers: Iterable[Scorer]) -> Model | None:
        """The model, if it is among these, that gives the confidences in the log."""
        classes = self.audit.settings["classes"]
        logged = np.array([example.confidence for example in self.successes])
        columns = [classes.index(example.adversarial_label) for example in self.successes]
        for scorer in scorers:
            if list(map(str, scorer.model.classes_)) == classes and self.successes:
                scores = scorer([str(example.adversarial) for example in self.successes])
                if np.abs(scores[range(len(columns)), columns] - logged).mean() < _SAME_MODEL:
                    return scorer.model
        return None

    def to_explainer(self, method: str, model: Model | None) -> Overlap:
        """The mean IoU under this explainer: from the log if it is there, or else measured on the audited model."""
        if method == self.measured_by.get("method"):
            return Overlap.logged(self.successes)
        if model is None:
            return Overlap()
        explainer = judge(model, self.audit.settings["seed"], method, self.measured_by.get("samples"))
        return Overlap.of(compare(explainer, example) for example in track(self.successes, f"Explaining by {method}"))

    def _places(self, model: Model, label_map: dict[str, str]) -> list[int]:
        try:
            return [
                int(at)
                for at in match_labels(model.classes_, self.audit.settings["classes"], label_map, model.numbered_)
            ]
        except InputError as error:
            raise InputError(f"{self.name} cannot be tried on this model. {error}") from error
