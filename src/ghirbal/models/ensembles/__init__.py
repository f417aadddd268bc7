"""Estimators that are made of whole models."""
