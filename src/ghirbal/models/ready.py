"""The ready-made model, opened once for the code that builds on it."""

from functools import cache

from ghirbal.models.model import Model
from ghirbal.models.registry import load
from ghirbal.models.storage import READY_FOLDER


@cache
def ready_model() -> Model:
    """Never change it: it is shared. `ghirbal.load("ready")` gives a model of the caller's own."""
    return load(READY_FOLDER)


def is_ready(model: Model) -> bool:
    """Whether it is a ready model, of any release and with any thresholds, rather than one built on it."""
    return model.seen_ is not None and model.prior_ is None
