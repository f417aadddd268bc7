"""What every torch estimator shares: the training loop, checkpoints and the windows of long posts."""
