"""What the main job measured, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ghirbal.attacks import Audit
from ghirbal.attacks.audit.findings import Findings
from ghirbal.data import Flaws
from ghirbal.evaluation import Evaluation, Everyday, Fairness
from ghirbal.evaluation.curves import History
from ghirbal.evaluation.measures import Contrast, Measure, contrasts
from ghirbal.evaluation.unseen import SeenPosts


@dataclass(frozen=True)
class DataFacts:
    """`rows` counts the usable rows of the data. `test_flaws` is None unless the test posts were given apart."""

    name: str | None
    rows: int
    train_rows: int
    test_rows: int
    attacked_rows: int
    classes: dict[str, int]
    flaws: Flaws
    test_flaws: Flaws | None
    test_repeats_of_training: int
    is_sample: bool
    seen: SeenPosts | None = None


@dataclass(frozen=True)
class Assessment:
    """One model on the test posts."""

    evaluation: Evaluation
    audit: Audit
    fairness: Fairness | None
    history: History = ()
    everyday: Everyday | None = None
    # The figures on the test posts as they were written.
    undisguised: Sequence[Measure] = ()

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.audit)

    def measures(self) -> list[Measure]:
        checks = (self.everyday, self.findings, self.fairness)
        return [*self.undisguised, *(measure for check in checks if check for measure in check.measures())]

    def to_dict(self) -> dict[str, Any]:
        return {
            "evaluation": self.evaluation.to_dict(),
            "everyday": self.everyday and self.everyday.to_dict(),
            "audit": self.findings.summary,
            "fairness": self.fairness and self.fairness.to_dict(),
            "history": list(self.history),
        }


@dataclass(frozen=True)
class Measurements:
    data: DataFacts
    settings: dict[str, Any]
    undefended: Assessment
    hardened: Assessment

    @cached_property
    def figures(self) -> list[Contrast]:
        """Every figure for both models, which is all that the verdict's gains and losses come from."""
        return contrasts(self.undefended.measures(), self.hardened.measures(), self.settings["seed"])
