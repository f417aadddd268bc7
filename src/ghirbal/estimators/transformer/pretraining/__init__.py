"""E-BERT's first stage: a WordPiece vocabulary, then masked-word and next-sentence training."""
