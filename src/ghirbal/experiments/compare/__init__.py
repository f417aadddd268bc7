"""Several models on the same posts, and under the same attacks."""
