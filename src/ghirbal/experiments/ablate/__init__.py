"""What each part of a model adds."""
