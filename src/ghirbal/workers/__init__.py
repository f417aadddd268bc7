"""Mapping a function over items, in order, on this machine's threads or on a Ray cluster."""

from ghirbal.workers.mapping import Run
from ghirbal.workers.pool import ALONE, Workers, cores

__all__ = ["ALONE", "Run", "Workers", "cores"]
