"""The inner loop of the int16 matrix product, in LLVM's terms: Numba alone does not keep a tile in registers."""

from itertools import product
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic

binding.initialize_native_asmparser()

# Twelve vectors of sums, which leaves AVX2 four registers to work with.
ROWS, COLUMNS = 6, 16
_LANES = 8

_INDEX, _INT = ir.IntType(64), ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_INT, _LANES), ir.VectorType(ir.FloatType(), _LANES)
_PAIRS, _PRODUCTS = ir.VectorType(ir.IntType(16), 2 * _LANES), ir.VectorType(_INT, 2 * _LANES)
_VECTORS = range(COLUMNS // _LANES)


def _vector_at(builder: Any, pointer: Any, vector: int, kind: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, kind.as_pointer()), [_INDEX(vector)])


def _repeated(builder: Any, pointer: Any, index: Any, kind: Any) -> Any:
    """`pointer[index]` in every lane. LLVM would choose vpbroadcastd, which takes an arithmetic unit from the sums."""
    signature = ir.FunctionType(kind, [pointer.type, _INDEX])
    return builder.asm(signature, "vbroadcastss ($1,$2,4), $0", "=x,r,r", [pointer, index], side_effect=False)


def _pair_sums(builder: Any, left: Any, right: Any) -> Any:
    """Sixteen products added two by two: one vpmaddwd."""
    products = builder.mul(builder.sext(left, _PRODUCTS), builder.sext(right, _PRODUCTS))
    halves = (builder.shuffle_vector(products, products, _SUMS(list(range(odd, 2 * _LANES, 2)))) for odd in (0, 1))
    return builder.add(*halves)


def _accumulate(builder: Any, rows: list[Any], panel: Any, depth: Any) -> dict[tuple[int, int], Any]:
    sums = {place: cgutils.alloca_once_value(builder, _SUMS(None)) for place in product(range(ROWS), _VECTORS)}
    with cgutils.for_range(builder, depth) as loop:
        line = builder.gep(panel, [builder.mul(loop.index, _INDEX(COLUMNS))])
        weights = [builder.load(_vector_at(builder, line, vector, _PAIRS), align=4) for vector in _VECTORS]
        for number, row in enumerate(rows):
            pair = _repeated(builder, row, loop.index, _PAIRS)
            for vector in _VECTORS:
                total = sums[number, vector]
                builder.store(builder.add(builder.load(total), _pair_sums(builder, pair, weights[vector])), total)
    return sums


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    *arrays, top, left = arguments
    inputs, input_scales, panels, scales, bias, out = (
        context.make_array(kind)(context, builder, value) for kind, value in zip(signature.args, arrays, strict=False)
    )
    depth, width = builder.extract_value(inputs.shape, 1), builder.extract_value(out.shape, 1)
    numbers = [builder.add(top, _INDEX(row)) for row in range(ROWS)]
    rows = [builder.gep(inputs.data, [builder.mul(number, depth)]) for number in numbers]
    sums = _accumulate(builder, rows, builder.gep(panels.data, [builder.mul(left, depth)]), depth)
    for (row, vector), total in sums.items():
        scale, shift = (
            builder.load(_vector_at(builder, builder.gep(array.data, [left]), vector, _FLOATS), align=4)
            for array in (scales, bias)
        )
        scale = builder.fmul(scale, _repeated(builder, input_scales.data, numbers[row], _FLOATS))
        value = builder.fadd(builder.fmul(builder.sitofp(builder.load(total), _FLOATS), scale), shift)
        corner = builder.gep(out.data, [builder.add(builder.mul(numbers[row], width), left)])
        builder.store(value, _vector_at(builder, corner, vector, _FLOATS), align=4)


def _signature(
    _: Any, inputs: Any, input_scales: Any, panels: Any, scales: Any, bias: Any, out: Any, top: Any, left: Any
) -> Any:
    return types.void(inputs, input_scales, panels, scales, bias, out, types.intp, types.intp), _generate


# Fills out[top : top + ROWS, left : left + COLUMNS]. Inputs and panels hold two int16 values in each int32.
multiply_tile: Any = intrinsic(_signature)
