"""Training with the defence: restoration, examples that are fair to groups, and adversarial training.

`calibrate` and `suggest` serve the time between two trainings.
"""

from ghirbal.training.calibrating import Calibration, calibrate
from ghirbal.training.jobs import harden, train
from ghirbal.training.suggesting import Suggestions, suggest

__all__ = ["Calibration", "Suggestions", "calibrate", "harden", "suggest", "train"]
