"""Sixteen floats (one cache line) as a Numba value, which LLVM maps to the processor's vector registers.

Rows are only a few lines long, so a loop that LLVM vectorises by itself spends most of its time in overlap checks and
left-over elements. Matrices are padded to whole lines instead, and nothing here checks bounds.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

WIDTH = 16

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def lane_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a tight kernel. LLVM inlines it, which compiles faster than Numba's own inlining."""
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options, forceinline=True, error_model="numpy")(function))


def padded_zeros(rows: int, columns: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """A matrix widened to whole lines, which starts at the start of a line."""
    columns += -columns % WIDTH
    memory = np.zeros(rows * columns + 64, dtype)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    return memory[skip : skip + rows * columns].reshape(rows, columns)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typer))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Where the line at (matrix, row, column) starts."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    place = [context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, kind, matrix, place)
    return builder.bitcast(pointer, ir.VectorType(context.get_data_type(kind.dtype), WIDTH).as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


@_operation
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """One line of a float32 or int8 matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        line = builder.load(_address(context, builder, signature, arguments), align=1)
        return line if matrix.dtype == types.float32 else builder.sitofp(line, _FLOATS)

    return _lanes(matrix, row, column), emit


@_operation
def store(_: Any, matrix: Any, row: Any, column: Any, line: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=1)

    return types.none(matrix, row, column, line), emit


@_operation
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start to bring a line from memory, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        for_reading, keep_close, is_data = _INT(0), _INT(3), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, for_reading, keep_close, is_data])

    return types.none(matrix, row, column), emit


@_operation
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), arguments[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, WIDTH)(None))

    return _lanes(types.float32), emit


@_operation
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, list(arguments))

    return _lanes(left, right, addend), emit


@_operation
def total(_: Any, line: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [ir.FloatType()(-0.0), arguments[0]]
        return _call(builder, f"llvm.vector.reduce.fadd.v{WIDTH}f32", ir.FloatType(), operands, fastmath=("reassoc",))

    return types.float32(line), emit
