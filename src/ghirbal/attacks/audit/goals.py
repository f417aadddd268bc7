"""What counts as fooling a model."""

from collections.abc import Sequence

from ghirbal.attacks.attack import Goal
from ghirbal.models import Model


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
