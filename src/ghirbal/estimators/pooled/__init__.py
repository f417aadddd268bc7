"""Classical classifiers on pooled word vectors."""
