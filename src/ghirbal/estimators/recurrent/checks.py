"""Refusing settings that make no network, before any long work."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from ghirbal.errors import InputError
from ghirbal.estimators.neural.settings import check_settings
from ghirbal.registry import choose

_RANGES = dict.fromkeys(("dim", "lstm_units", "dense", "filters"), (1, 4096))
_RANGES |= dict.fromkeys(("pool", "heads", "kernels", "dilations"), (1, 64))
_RANGES |= {"lstm_layers": (0, 8), "min_count": (1, 10**9), "vector_words": (1, 10**9)}
_PER_BLOCK = ("filters", "kernels", "dilations")
_ATTENTIONS = dict.fromkeys(("additive", "multi-head", "none"))


def blocks_of(settings: Mapping[str, Any]) -> list[tuple[int, int, int]]:
    """`filters` has a number for each block. One number for `kernels` or `dilations` serves every block."""
    filters = _listed(settings["filters"], 1)
    kernels, dilations = (_listed(settings[name], len(filters)) for name in _PER_BLOCK[1:])
    if min(len(kernels), len(dilations)) < len(filters):
        raise InputError(f"There are {len(filters)} blocks of filters. Give kernels and dilations for each of them.")
    return list(zip(filters, kernels, dilations, strict=False))


def check_network(settings: Mapping[str, Any]) -> None:
    from ghirbal.estimators.neural.loop import DECAYS, OPTIMIZERS

    check_settings(settings)
    named: dict[str, Mapping[str, Any]] = {"optimizer": OPTIMIZERS, "decay": DECAYS, "attention": _ATTENTIONS}
    for name, choices in named.items():
        choose(name, str(settings[name]), choices)
    for name, (least, most) in _RANGES.items():
        for value in _listed(settings[name], 1) if name in _PER_BLOCK else [settings[name]]:
            if not (isinstance(value, Integral) and least <= int(value) <= most):
                raise InputError(f"{name} takes whole numbers from {least} to {most:,}, not {value!r}.")
    for name in ("dropout", "l2"):
        if not (isinstance(settings[name], Real) and 0 <= settings[name] < 1):
            raise InputError(f"{name} must be a number from 0 up to 1, not {settings[name]!r}.")
    if not (blocks_of(settings) or settings["lstm_layers"] or settings["attention"] != "none"):
        raise InputError("With no filters, no LSTM layer and no attention, nothing reads the words. Keep one of them.")


def _listed(value: Any, times: int) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value] * times
