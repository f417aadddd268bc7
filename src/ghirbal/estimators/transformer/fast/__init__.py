"""Integer arithmetic for BERT-like classifiers on a CPU."""
