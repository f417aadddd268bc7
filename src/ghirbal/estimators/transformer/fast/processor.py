"""Telling processors apart."""

import zlib

from numba.core import codegen

_FEATURES: str = codegen.get_host_cpu_features()

# Differs between processors that have different instructions.
FINGERPRINT = f"{zlib.crc32(_FEATURES.encode()):08x}"
