"""The processor that kernels are compiled for: this one, unless Numba's own settings name another."""

import zlib

from numba.core import codegen, config

_FEATURES: str = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES  # type: ignore[attr-defined]

# Differs between processors that have different instructions.
FINGERPRINT = f"{zlib.crc32(_FEATURES.encode()):08x}"


def has(feature: str) -> bool:
    """`feature` is LLVM's name for a set of instructions."""
    return f"+{feature}" in _FEATURES.split(",")
