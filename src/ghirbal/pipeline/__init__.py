"""The main job and its result."""

from ghirbal.pipeline.measurements import Assessment, DataFacts
from ghirbal.pipeline.result import Run

__all__ = ["Assessment", "DataFacts", "Run"]
