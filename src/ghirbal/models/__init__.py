"""The classifier contract, the models, their storage and the Scorer."""

from ghirbal.models.labels import harmful_classes, match_data, match_labels
from ghirbal.models.model import Model
from ghirbal.models.predictions import Predictions
from ghirbal.models.registry import ModelSource, create, load
from ghirbal.models.rules.matches import RuleMatch
from ghirbal.models.scorer import Scorer
from ghirbal.models.storage import MODEL_FOLDER

__all__ = [
    "MODEL_FOLDER",
    "Model",
    "ModelSource",
    "Predictions",
    "RuleMatch",
    "Scorer",
    "create",
    "harmful_classes",
    "load",
    "match_data",
    "match_labels",
]
