"""Posts and their labels: reading them from tables, public sets, and splits."""
