"""Numba's compiler with the project's settings, typed so that kernels keep their signatures."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np

# Widens a number inside a kernel, where `int` would leave it unsigned or a constant.
wide = cast(Callable[[Any], int], np.int64)


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile on first use, cache on disk and release the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # Where no folder can be written, as in a read-only container, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def tight_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that makes no arrays. It can then skip reference counting, which is slow for often-passed arrays."""
    return kernel(function, _nrt=False)


def vectorised[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose sums may be reordered, which is what lets them use vectors."""
    return kernel(function, fastmath=True)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A small function that kernels call in their inner loops."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
