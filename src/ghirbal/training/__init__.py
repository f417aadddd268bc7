"""Training with the defence: restoration, examples that are fair to groups, and adversarial training."""

from ghirbal.training.jobs import harden, train

__all__ = ["harden", "train"]
