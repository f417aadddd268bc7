"""Clitic segmentation, stop words, light stemming and the `radar` profile."""
