"""Settings that users give by name."""

import json
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ghirbal.errors import InputError
from ghirbal.files import plain_value


def assign(owner: object, name: str, value: Any) -> None:
    """Set one, unless its default is a number and this is not."""
    usual = getattr(type(owner), name, None)
    if isinstance(usual, Real) and not isinstance(value, Real | np.bool_):
        raise InputError(f"The setting {name} takes a value like {json.dumps(usual)}, not {value!r}.")
    setattr(owner, name, value)


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as JSON can hold them: arrays become lists, and paths text."""
    return dict(json.loads(json.dumps(dict(settings), default=plain_value)))
