"""Numba's compiler with the project's settings, typed so that kernels keep their signatures."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Widens a number inside a kernel, where `int` would leave it unsigned or a constant.
wide = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def tight_kernel(function: Function) -> Function:
    """A kernel that makes no arrays. It can then skip reference counting, which is slow for often-passed arrays."""
    options: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


def inline(function: Function) -> Function:
    """A small function that kernels call in their inner loops."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
