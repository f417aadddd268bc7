"""The general searches for edits that fool a model."""
