"""Attacks from published papers, and their variants."""
