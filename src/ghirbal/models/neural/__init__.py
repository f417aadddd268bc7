"""Transformers: the `neural` extra. Scoring with a converted model imports neither torch nor transformers."""
