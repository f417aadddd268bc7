"""What the main job found, as plain data."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ghirbal.attacks import Audit
from ghirbal.data import Flaws
from ghirbal.evaluation import Evaluation, Fairness
from ghirbal.report.curves import History
from ghirbal.report.findings import Findings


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


@dataclass(frozen=True)
class Assessment:
    """One model on the test posts."""

    evaluation: Evaluation
    audit: Audit
    fairness: Fairness | None
    history: History = ()

    @cached_property
    def findings(self) -> Findings:
        return Findings(self.audit)

    def to_dict(self) -> dict[str, Any]:
        return {
            "evaluation": self.evaluation.to_dict(),
            "audit": self.findings.summary,
            "fairness": self.fairness and self.fairness.to_dict(),
            "history": list(self.history),
        }


@dataclass(frozen=True)
class Run:
    data: DataFacts
    settings: dict[str, Any]
    undefended: Assessment
    hardened: Assessment

    def to_dict(self) -> dict[str, Any]:
        """What report.json holds."""
        from ghirbal.report.run_verdict import run_verdict, run_warnings

        return {
            "verdict": asdict(run_verdict(self)),
            "warnings": run_warnings(self),
            "data": asdict(self.data),
            "settings": self.settings,
            "undefended": self.undefended.to_dict(),
            "hardened": self.hardened.to_dict(),
        }
