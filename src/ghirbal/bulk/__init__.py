"""Scoring and cleaning files of any size."""

from ghirbal.bulk.cleaning import clean_file
from ghirbal.bulk.scoring import predict_file

__all__ = ["clean_file", "predict_file"]
