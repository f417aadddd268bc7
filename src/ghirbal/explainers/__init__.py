"""Word weights for any model: SHAP, LIME, occlusion, gradients and attention."""

from ghirbal.explainers.drivers import Driver, Drivers
from ghirbal.explainers.explainer import METHODS, Explainer, explain, explain_many, methods_of
from ghirbal.explainers.explanation import Explanation

__all__ = ["METHODS", "Driver", "Drivers", "Explainer", "Explanation", "explain", "explain_many", "methods_of"]
