"""What the main job gives back."""

from dataclasses import asdict, dataclass
from typing import Any

from ghirbal.pipeline.measurements import Measurements
from ghirbal.pipeline.verdict import run_verdict, run_warnings


@dataclass(frozen=True)
class Run(Measurements):
    """The undefended and the hardened model on the same test posts."""

    def to_dict(self) -> dict[str, Any]:
        """What report.json holds."""
        return {
            "verdict": asdict(run_verdict(self)),
            "figures": list(map(asdict, self.figures)),
            "warnings": run_warnings(self),
            "data": asdict(self.data),
            "settings": self.settings,
            "undefended": self.undefended.to_dict(),
            "hardened": self.hardened.to_dict(),
        }
