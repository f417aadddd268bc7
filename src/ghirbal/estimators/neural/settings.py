"""Refusing a bad number before any long work."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from ghirbal.errors import InputError

_LEAST_WHOLE = {"epochs": 1, "batch_size": 1, "patience": 1, "max_tokens": 8, "reduced_size": 1, "seed": 0}
_LEAST_WHOLE |= {"vocabulary_size": 10, "layers": 1, "hidden_size": 1}
_SHARES = ("learning_rate", "weight_decay", "warmup")
_AUTOMATIC = ("epochs", "learning_rate")


def check_settings(settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if value is None and name in _AUTOMATIC:
            continue
        if name in _LEAST_WHOLE and not (isinstance(value, Integral) and int(value) >= _LEAST_WHOLE[name]):
            raise InputError(f"{name} must be a whole number from {_LEAST_WHOLE[name]} up, not {value!r}.")
        least = math.ulp(0) if name == "learning_rate" else 0
        if name in _SHARES and not (isinstance(value, Real) and least <= float(value) < 1):
            raise InputError(f"{name} must be a number between 0 and 1, not {value!r}.")
