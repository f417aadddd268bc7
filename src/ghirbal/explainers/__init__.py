"""Word weights for any model: SHAP, LIME, occlusion, gradients and attention."""

from ghirbal.explainers.drivers import Driver, Drivers
from ghirbal.explainers.explainer import Explainer, explain, explain_many, methods_of
from ghirbal.explainers.explanation import Explanation

__all__ = ["Driver", "Drivers", "Explainer", "Explanation", "explain", "explain_many", "methods_of"]
