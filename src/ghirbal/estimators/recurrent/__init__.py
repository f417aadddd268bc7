"""Convolutional and recurrent networks over words."""
