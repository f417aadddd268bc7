"""A model's whole answer about posts, and the rule that a guess may ask for review but never blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ghirbal.estimators.base import Estimator
from ghirbal.estimators.scores import Scores
from ghirbal.models.policy import Policy
from ghirbal.models.rules.matches import RuleMatch
from ghirbal.text import Profile
from ghirbal.text.languages import unreadable
from ghirbal.text.packed import Packed, pack
from ghirbal.text.restoration.display import shown_readings
from ghirbal.text.steps import Mask, Reading

GUESSED, UNREADABLE, WORK_LIMIT = "guessed-reading", "unreadable-text", "work-limit"


class Assessment(NamedTuple):
    """Calibrated probabilities, of the classes and of the categories, and the reading that they rest on."""

    probabilities: Scores
    categories: Scores
    reading: Reading


class Assessor(Protocol):
    """What `classify` asks of a model."""

    estimator: Estimator
    classes_: NDArray[Any]
    categories_: Sequence[str]
    languages_: list[str] | None
    profile_: Profile
    policy_: Policy
    false_positive_budget: float

    @property
    def guesses(self) -> bool: ...

    def with_guesses(self, texts: Sequence[str]) -> list[str]: ...

    def reader(self, guessing: bool = True) -> Profile: ...

    def assess(self, texts: Packed, guessing: bool = True) -> Assessment: ...


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry a post. A model with no harmful classes has no `risks`, `decisions` or `reasons`."""

    labels: NDArray[Any]
    # One column for each of the model's classes.
    probabilities: Scores
    # The probability of any harmful class.
    risks: Scores | None
    # `allow`, `review` or `block`.
    decisions: NDArray[np.str_] | None
    # What decided a post, other than its risk: `guessed-reading`, `unreadable-text`, `work-limit`, `rule` or
    # `doubtful-rule`; else "".
    reasons: NDArray[np.str_] | None
    # On request, each post with its disguises undone, as in the reading that decided it.
    readings: list[str] | None
    # For each of the model's categories, each post's probability of it. Most models have none.
    categories: dict[str, Scores]
    # The rules that fired in each post, with their places in its raw text.
    rules: list[tuple[RuleMatch, ...]]

    @classmethod
    def joined(cls, parts: Sequence[Predictions]) -> Predictions:
        def column(name: str) -> Any:
            values = [getattr(part, name) for part in parts]
            return None if values[0] is None else np.concatenate(values)

        readings = None if parts[0].readings is None else [text for part in parts for text in part.readings or ()]
        categories = {name: np.concatenate([part.categories[name] for part in parts]) for name in parts[0].categories}
        columns = {name: column(name) for name in ("labels", "probabilities", "risks", "decisions", "reasons")}
        rules = [fired for part in parts for fired in part.rules]
        return cls(**columns, readings=readings, categories=categories, rules=rules)


def classify(model: Assessor, texts: Sequence[str], readings: bool) -> Predictions:
    """For one chunk of posts."""
    policy, written = model.policy_, pack(texts)
    probabilities, categories, reading = model.assess(written)
    risks = decisions = reasons = None
    guessed = illegible = np.zeros(len(texts), bool)
    if policy.harmful:
        risks, decisions = policy.risk(probabilities), policy.decide(probabilities)
        guessed = _rests_on_a_guess(model, written, reading, decisions)
        illegible = unreadable(written, reading, model.languages_, model.profile_)
        unfinished = reading.unfinished & (decisions != "block")
        reasons = np.select([illegible, guessed, unfinished], [UNREADABLE, GUESSED, WORK_LIMIT], "")
        decisions = np.where(reasons == "", decisions, "review")
    shown = _readings(model, texts, guessed, illegible) if readings else None
    labels = model.classes_[policy.choose(probabilities)]
    named = dict(zip(model.categories_, categories.T, strict=True))
    return Predictions(labels, probabilities, risks, decisions, reasons, shown, named, [()] * len(texts))


def _readings(model: Assessor, texts: Sequence[str], guessed: Mask, illegible: Mask) -> list[str]:
    shown = np.array(texts, object)
    if (rows := guessed & ~illegible).any():
        shown[rows] = model.with_guesses(shown[rows].tolist())
    return shown_readings(shown.tolist(), model.reader(), guessed, illegible)


def _rests_on_a_guess(model: Assessor, written: Packed, reading: Reading, decisions: NDArray[np.str_]) -> Mask:
    """Whether each post would get a milder decision on its written words and its certain disguises alone."""
    guessed, rows = np.zeros(len(decisions), bool), np.flatnonzero(decisions != "allow")
    if not model.guesses:
        rows = rows[reading.doubtful[rows]]
    if len(rows):
        certain = model.policy_.decide(model.assess(written.take(rows), guessing=False).probabilities)
        guessed[rows] = (certain != decisions[rows]) & (certain != "block")
    return guessed
