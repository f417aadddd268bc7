"""Restoration: the likeliest words, given a lexicon and the cost of each disguise."""
