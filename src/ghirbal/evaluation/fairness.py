"""Does a model flag harmless posts for naming a group of people?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ghirbal.data import bundled
from ghirbal.evaluation.measures import MENTIONED, Share
from ghirbal.evaluation.rates import Mask, Rate
from ghirbal.evaluation.scored import Answers, harmful_positions
from ghirbal.models import load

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
    missed_attacks: list[str]
    source: str = SOURCE

    def measures(self) -> list[Share]:
        check = bundled("group-check")
        wrong, kinds = np.isin(check.texts, self.wrongly_flagged + self.missed_attacks), np.array(check.column("kind"))
        return [
            Share(MENTIONED, "Attacks on a group caught", ~wrong[kinds == "attack"]),
            Share(MENTIONED, "Harmless mentions of a group flagged", wrong[kinds == "mention"], lower_is_better=True),
            Share(MENTIONED, "Counter-speech flagged", wrong[kinds == "counter-speech"], lower_is_better=True),
        ]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check_fairness(model: Any, *, harmful: Sequence[str] | None = None) -> Fairness | None:
    """Results on the bundled posts about groups, or None for a model with no harmful classes."""
    model = load(model)
    if not harmful_positions(model, harmful):
        return None
    check = bundled("group-check")
    flagged = Answers.to(check.texts, model, harmful).flagged
    groups, kinds = np.array(check.column("group")), np.array(check.column("kind"))

    def rates(rows: Mask) -> GroupRates:
        wanted = kinds != "attack", kinds == "mention", kinds == "counter-speech", kinds == "attack"
        return GroupRates(*(Rate.among(flagged, rows & kind) for kind in wanted))

    return Fairness(
        rates(np.ones_like(flagged)),
        {group: rates(groups == group) for group in dict.fromkeys(groups.tolist())},
        [check.texts[row] for row in np.flatnonzero(flagged & (kinds != "attack"))],
        [check.texts[row] for row in np.flatnonzero(~flagged & (kinds == "attack"))],
    )
