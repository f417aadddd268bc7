"""Questions that take several models to answer: comparison, tuning and ablation."""
