"""Does a model flag harmless posts for naming a group of people?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ghirbal.data import bundled
from ghirbal.evaluation.rates import Mask, Rate
from ghirbal.models import harmful_classes, load

SOURCE = "The check's Arabic posts were written for Ghirbal. They are model-written and model-labelled."


@dataclass(frozen=True)
class GroupRates:
    """The share flagged of each kind of post. `false_positives` is over mentions and counter-speech together."""

    false_positives: Rate
    mentions: Rate
    counter_speech: Rate
    attacks_caught: Rate


@dataclass(frozen=True)
class Fairness:
    overall: GroupRates
    groups: dict[str, GroupRates]
    wrongly_flagged: list[str]
    source: str = SOURCE

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_fairness(model: Any, *, harmful: Sequence[str] | None = None) -> Fairness | None:
    """Results on the bundled posts about groups, or None for a model with no harmful classes."""
    model = load(model)
    positions = model.policy_.harmful if harmful is None else harmful_classes(model.classes_, harmful)
    if not positions:
        return None
    check = bundled("group-check")
    flagged = np.isin(model.policy_.choose(model.predict_proba(check.texts)), positions)
    groups, kinds = np.array(check.column("group")), np.array(check.column("kind"))

    def rates(rows: Mask) -> GroupRates:
        wanted = kinds != "attack", kinds == "mention", kinds == "counter-speech", kinds == "attack"
        return GroupRates(*(Rate.among(flagged, rows & kind) for kind in wanted))

    return Fairness(
        rates(np.ones_like(flagged)),
        {group: rates(groups == group) for group in dict.fromkeys(groups.tolist())},
        [check.texts[row] for row in np.flatnonzero(flagged & (kinds != "attack"))],
    )
