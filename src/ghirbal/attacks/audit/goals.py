"""What counts as fooling a model."""

from collections.abc import Sequence

from ghirbal.attacks.attack import Goal
from ghirbal.estimators.scores import Scores
from ghirbal.models import Model
from ghirbal.models.rules.deciding import as_harmful, stopped_by_rules


def goals_by_class(model: Model, harmful: Sequence[int], target: int | None = None) -> list[Goal]:
    """The target if there is one; else any label across the line between harmful and harmless; else any other label."""
    classes = range(len(model.classes_))
    goals = []
    for label in classes:
        across = [other for other in classes if (other in harmful) != (label in harmful)]
        wanted = [target] if target is not None else across or [other for other in classes if other != label]
        accuses = label not in harmful and wanted[0] in harmful
        goals.append(Goal(model.policy_, wanted, [other for other in classes if other not in wanted], accuses))
    return goals


def with_stops(model: Model, texts: Sequence[str], probabilities: Scores, goals: Sequence[Goal]) -> Scores:
    """A post that a rule sends to review has not got through, so to an attack that would hide it, it is harmful."""
    if not model.rules:
        return probabilities
    harmful, labels = set(model.policy_.harmful), model.policy_.choose(probabilities).tolist()
    escaped = [row for row, goal in enumerate(goals) if labels[row] not in harmful and harmful.isdisjoint(goal.wanted)]
    rows = [escaped[at] for at in stopped_by_rules(model, model.rules, [texts[row] for row in escaped])]
    shown = probabilities.copy()
    shown[rows] = as_harmful(model.policy_, probabilities[rows])
    return shown
