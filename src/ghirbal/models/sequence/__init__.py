"""RADAR#'s network over words, and the baselines that are settings of it."""
