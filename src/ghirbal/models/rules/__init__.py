"""A team's own word lists and category actions, and finding listed words strictly enough to act on them."""
