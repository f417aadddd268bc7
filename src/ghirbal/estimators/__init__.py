"""What turns prepared texts into logits. `base.Estimator` is the contract, and each family has a package."""
