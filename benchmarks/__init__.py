"""Each figure beside its peer. Run `python -m benchmarks [TOPIC...]`."""
