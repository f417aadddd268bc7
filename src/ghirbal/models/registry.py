"""Making models by name, and opening whatever users give as MODEL."""

import os
from pathlib import Path
from typing import Any, Protocol

import regex
from numba.core.errors import NumbaError

from ghirbal.errors import InputError
from ghirbal.estimators.base import Expense
from ghirbal.estimators.outside import Outside, import_classifier
from ghirbal.files import StrPath, end_killed_saves
from ghirbal.models.model import Model
from ghirbal.models.storage import MODEL_FOLDER, READY, READY_FOLDER, check_manifest
from ghirbal.registry import choose, import_object

TRAINABLE = {
    "linear": "ghirbal.estimators.linear.estimator:Linear",
    "chars": "ghirbal.estimators.chars.estimator:Chars",
    "transformer": "ghirbal.estimators.transformer.estimator:Transformer",
    "ebert": "ghirbal.estimators.transformer.ebert:EBert",
    "vectors-logistic": "ghirbal.estimators.pooled.estimator:PooledLogistic",
    "vectors-svc": "ghirbal.estimators.pooled.estimator:PooledSVC",
    "vectors-adaboost": "ghirbal.estimators.pooled.estimator:PooledAdaBoost",
    "vectors-boosting": "ghirbal.estimators.pooled.estimator:PooledBoosting",
    "vectors-lstm": "ghirbal.estimators.recurrent.vector_lstm:VectorLSTM",
    "cnn-bilstm": "ghirbal.estimators.recurrent.estimator:CnnBiLstm",
    "cnn": "ghirbal.estimators.recurrent.estimator:Cnn",
    "lstm": "ghirbal.estimators.recurrent.estimator:Lstm",
    "bilstm": "ghirbal.estimators.recurrent.estimator:BiLstm",
    "ensemble": "ghirbal.models.ensembles.ensemble:Ensemble",
    "radar": "ghirbal.models.ensembles.radar:Radar",
}
KINDS = TRAINABLE | {"outside": "ghirbal.estimators.outside:Outside"}
_PROBE = "صباح الخير"


class HasProbabilities(Protocol):
    def predict_proba(self, texts: list[str], /) -> Any: ...


# Whatever `load` opens.
ModelSource = StrPath | HasProbabilities


def create(name: str, **settings: Any) -> Model:
    """An untrained model. Settings of None keep their defaults."""
    model = Model(import_object(choose("model", name, TRAINABLE))())
    return model.set_params(**{setting: value for setting, value in settings.items() if value is not None})


def load(source: ModelSource, exact: bool = False, *, rules: StrPath | None = None) -> Model:
    """Open a model.

    Args:
        source: A Ghirbal folder, a Hugging Face classifier, a `module:object` name or any object with `predict_proba`.
        exact: Run a transformer in float32.
        rules: A TOML file of words to block, review or allow, and of each category's action.
    """
    model = _open(source).exact() if exact else _open(source)
    return model if rules is None else model.with_rules(rules)


def _open(source: Any) -> Model:
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | os.PathLike):
        return _outside(source)
    if isinstance(source, str) and regex.match(r"(?i)https?://", source):
        vendor = import_object("ghirbal.estimators.vendor.estimator:Vendor").at(source)
        return Model.around(vendor, vendor.classes_)
    path = Path(source).expanduser()
    if not path.exists():
        end_killed_saves(path)
    if source == READY and not path.is_dir():
        return _load_folder(READY_FOLDER)
    if (path / "config.json").is_file() and not MODEL_FOLDER.holds(path):
        return _load_hugging_face(str(path))
    if MODEL_FOLDER.holds(path / "model") and not MODEL_FOLDER.holds(path):
        raise InputError(f"{path} is not a model, but {path / 'model'} is. Give that folder.")
    if path.exists():
        return _load_folder(path)
    if isinstance(source, str) and regex.fullmatch(r"[\w.]+:[\w.]+", source):
        return _outside(import_classifier(source), source)
    # A mistyped folder inside one that exists must not become a download.
    if isinstance(source, str) and regex.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source) and not path.parent.exists():
        return _load_hugging_face(source)
    raise InputError(
        f"There is no model at {source}. Give ready, a folder, a Hugging Face owner/name, or module:object."
    )


def _outside(classifier: Any, reference: str | None = None) -> Model:
    estimator = Outside.of(classifier, reference)
    return Model.around(estimator, estimator.classes())


def _load_hugging_face(name: str) -> Model:
    estimator = import_object(TRAINABLE["transformer"]).from_hugging_face(name)
    labels, sigmoids = estimator.network_.labels, estimator.network_.sigmoids
    return Model.around(estimator, labels, numbered=not sigmoids, categories=sigmoids.categories if sigmoids else ())


def _load_folder(folder: Path) -> Model:
    manifest = MODEL_FOLDER.open(folder)
    try:
        check_manifest(manifest)
        model = Model.from_folder(folder, manifest, import_object(choose("model kind", manifest["kind"], KINDS))())
        # A wrong value deep in the manifest shows only in use.
        if model.estimator.expense == Expense.LIGHT:
            model.predict_proba([_PROBE])
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, FileNotFoundError, NumbaError) as error:
        cause = str(error).partition("\n")[0]
        raise MODEL_FOLDER.damaged(folder, f"{MODEL_FOLDER.manifest} does not describe a model ({cause})") from error
    return model
