"""Ways to disguise a word or a post, and the guard on their meaning. Nothing here sees a model."""
