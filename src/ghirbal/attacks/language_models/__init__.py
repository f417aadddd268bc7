"""The pretrained models that word and sentence attacks consult. Each needs the `neural` extra."""
