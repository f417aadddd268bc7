"""The settings that a search may try."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ghirbal.errors import InputError
from ghirbal.files import StrPath

if TYPE_CHECKING:
    from optuna import Trial

TABLE_3: dict[str, Any] = {
    "learning_rate": [0.001, 0.002, 0.003, 0.01, 0.02, 0.03, 0.1, 0.2, 0.3],
    "batch_size": [8, 16, 24, 32],
    "dropout": [0.1, 0.2, 0.3, 0.4, 0.5],
    "kernels": [3, 4, 6, 8],
    "lstm_units": [64, 128, 256],
    "optimizer": ["adam", "rmsprop", "sgd"],
    "l2": [0.0, 1e-5, 1e-4, 1e-3],
}
_FINE_TUNING = {"learning_rate": {"low": 1e-5, "high": 2e-4, "log": True}, "batch_size": [16, 32]}
_WITHOUT_CONVOLUTIONS = {name: values for name, values in TABLE_3.items() if name != "kernels"}
SPACES: dict[str, dict[str, Any]] = {
    "cnn-bilstm": TABLE_3,
    "cnn": {name: values for name, values in TABLE_3.items() if name != "lstm_units"},
    "lstm": _WITHOUT_CONVOLUTIONS,
    "bilstm": _WITHOUT_CONVOLUTIONS,
    "radar": {f"cnn.{name}": values for name, values in TABLE_3.items()} | {"cnn_weight": {"low": 0.3, "high": 0.6}},
    "linear": {"cost": {"low": 0.01, "high": 3.0, "log": True}, "word_weight": {"low": 0.1, "high": 1.5}},
    "transformer": _FINE_TUNING,
    "ebert": _FINE_TUNING,
}
MAX_SETTINGS = 20
_EXAMPLE = 'a list such as [8, 16], or a range such as {"low": 0.01, "high": 1.0, "log": true}'


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


@dataclass(frozen=True)
class Choices:
    values: list[Any]

    def suggest(self, trial: Trial, name: str) -> Any:
        # Numbers have an order that the search can use.
        if all(map(is_number, self.values)):
            return self.values[trial.suggest_int(name, 0, len(self.values) - 1)]
        return self.values[int(trial.suggest_categorical(name, range(len(self.values))) or 0)]

    def place(self, value: Any) -> float:
        """From 0 to 1."""
        return (self.values.index(value) + 0.5) / len(self.values)

    @property
    def levels(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Range:
    """Whole numbers if both ends are written as whole numbers."""

    low: float
    high: float
    log: bool = False
    levels = 6

    def suggest(self, trial: Trial, name: str) -> Any:
        if isinstance(self.low, int) and isinstance(self.high, int):
            return trial.suggest_int(name, self.low, self.high, log=self.log)
        return float(f"{trial.suggest_float(name, self.low, self.high, log=self.log):.4g}")

    def place(self, value: float) -> float:
        low, at, high = np.log([self.low, value, self.high]) if self.log else (self.low, value, self.high)
        return float((at - low) / (high - low))


Space = dict[str, Choices | Range]


def read_space(model: str, space: Mapping[str, Any] | StrPath | None) -> Space:
    """The model's own space, or one given as a mapping or a JSON file."""
    if space is None and model not in SPACES:
        raise InputError(f"The {model} model has no space of its own. Give --space FILE: for each setting, {_EXAMPLE}.")
    try:
        given = SPACES[model] if space is None else space if isinstance(space, Mapping) else _load(Path(space))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{space} is not JSON: {error}") from error
    if not isinstance(given, Mapping) or not 0 < len(given) <= MAX_SETTINGS:
        raise InputError(f"A space is a JSON object with 1 to {MAX_SETTINGS} settings, each with {_EXAMPLE}.")
    return {name: _dimension(name, values) for name, values in given.items()}


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _dimension(name: str, values: Any) -> Choices | Range:
    if isinstance(values, list | tuple) and values:
        return Choices(sorted(set(values)) if all(map(is_number, values)) else json.loads(json.dumps(values)))
    if isinstance(values, Mapping) and {"low", "high"} <= set(values) <= {"low", "high", "log"}:
        low, high, log = values["low"], values["high"], values.get("log", False)
        if is_number(low) and is_number(high) and isinstance(log, bool) and low < high and (low > 0 or not log):
            return Range(low, high, log)
    raise InputError(f"The space gives {name} as {values!r:.80}. Give {_EXAMPLE}; a log range starts above 0.")
