"""Running attacks on a model, and logging and summing up what they find."""
