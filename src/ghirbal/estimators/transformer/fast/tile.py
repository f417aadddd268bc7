"""The inner loop of the int16 matrix product, in LLVM's terms: Numba alone does not keep a tile in registers.

It uses Winograd's inner product. With each row cut into halves, a.w = (a1 + w2).(a2 + w1) - a1.a2 - w1.w2, and the last
two terms are computed once a row. That trades half of the multiplications for additions, which more units can do.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from ghirbal.estimators.transformer.fast.processor import has

# The sums take half of the registers: eight of AVX2's, or sixteen of AVX-512's, which are twice as wide.
ROWS, _LANES = (8, 16) if has("avx512bw") else (4, 8)
COLUMNS = 2 * _LANES

_INDEX, _INT = ir.IntType(64), ir.IntType(32)
_SUMS, _FLOATS = ir.VectorType(_INT, _LANES), ir.VectorType(ir.FloatType(), _LANES)
_PAIRS, _PRODUCTS = ir.VectorType(ir.IntType(16), 2 * _LANES), ir.VectorType(_INT, 2 * _LANES)
_VECTORS = COLUMNS // _LANES
_PLACES = list(product(range(ROWS), range(_VECTORS)))


class _Tile:
    """Writes the instructions for one tile."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        *groups, top, self.left = arguments
        kinds = [kind for group in signature.args[:-2] for kind in group]
        values = [value for group in groups for value in cgutils.unpack_tuple(builder, group)]
        arrays = [context.make_array(kind)(context, builder, value) for kind, value in zip(kinds, values, strict=True)]
        self.code, self.rows = builder, [builder.add(top, _INDEX(row)) for row in range(ROWS)]
        self.inputs, self.input_scales, self.input_halves = (array.data for array in arrays[:3])
        self.panels, self.scales, self.halves, self.bias, self.out = (array.data for array in arrays[3:])
        self.depth, self.width = (builder.extract_value(array.shape, 1) for array in (arrays[0], arrays[-1]))

    def write(self) -> None:
        sums = {place: cgutils.alloca_once_value(self.code, _SUMS(None)) for place in _PLACES}
        half = self.code.lshr(self.depth, _INDEX(1))
        starts = [self._at(self.inputs, row, self.depth) for row in self.rows]
        halves = [(start, self.code.gep(start, [half])) for start in starts]
        panel = self._at(self.panels, self.left, self.depth)
        with cgutils.for_range(self.code, half) as loop:
            self._step(sums, halves, self._at(panel, loop.index, _INDEX(2 * COLUMNS)), loop.index)
        for (row, vector), total in sums.items():
            self._finish(self.code.load(total), self.rows[row], vector)

    def _step(self, sums: dict[tuple[int, int], Any], halves: list[tuple[Any, Any]], line: Any, index: Any) -> None:
        code, weights = self.code, [self._load(line, vector, _PAIRS) for vector in range(2 * _VECTORS)]
        for row, pointers in enumerate(halves):
            first, second = (self._repeated(pointer, index, _PAIRS) for pointer in pointers)
            for vector in range(_VECTORS):
                added = self._pair_sums(code.add(first, weights[_VECTORS + vector]), code.add(second, weights[vector]))
                code.store(code.add(code.load(sums[row, vector]), added), sums[row, vector])

    def _finish(self, total: Any, row: Any, vector: int) -> None:
        code = self.code
        halves, scale, bias = (
            self._load(code.gep(array, [self.left]), vector, kind)
            for array, kind in ((self.halves, _SUMS), (self.scales, _FLOATS), (self.bias, _FLOATS))
        )
        total = code.sub(code.sub(total, halves), self._repeated(self.input_halves, row, _SUMS))
        scale = code.fmul(scale, self._repeated(self.input_scales, row, _FLOATS))
        target = self._vector(code.gep(self._at(self.out, row, self.width), [self.left]), vector, _FLOATS)
        code.store(code.fadd(code.fmul(code.sitofp(total, _FLOATS), scale), bias), target, align=4)

    def _pair_sums(self, left: Any, right: Any) -> Any:
        """Products added two by two: one vpmaddwd or, with VNNI, one vpdpwssd that also adds them to the sum."""
        products = self.code.mul(self.code.sext(left, _PRODUCTS), self.code.sext(right, _PRODUCTS))
        even, odd = (_SUMS(list(range(start, 2 * _LANES, 2))) for start in (0, 1))
        return self.code.add(*(self.code.shuffle_vector(products, products, lanes) for lanes in (even, odd)))

    def _repeated(self, pointer: Any, index: Any, kind: Any) -> Any:
        """`pointer[index]` in every lane."""
        value = self.code.load(self.code.gep(pointer, [index]))
        lanes = self.code.insert_element(ir.VectorType(value.type, _LANES)(None), value, _INT(0))
        return self.code.bitcast(self.code.shuffle_vector(lanes, lanes, _SUMS(None)), kind)

    def _at(self, pointer: Any, row: Any, width: Any) -> Any:
        return self.code.gep(pointer, [self.code.mul(row, width)])

    def _vector(self, pointer: Any, vector: int, kind: Any) -> Any:
        return self.code.gep(self.code.bitcast(pointer, kind.as_pointer()), [_INDEX(vector)])

    def _load(self, pointer: Any, vector: int, kind: Any) -> Any:
        return self.code.load(self._vector(pointer, vector, kind), align=4)


def _typed(_: Any, inputs: Any, weights: Any, ends: Any, top: Any, left: Any) -> Any:
    return types.void(inputs, weights, ends, types.intp, types.intp), lambda *given: _Tile(*given).write()


# multiply_tile(inputs, weights, (bias, out), top, left) fills out[top : top + ROWS, left : left + COLUMNS].
multiply_tile: Any = intrinsic(_typed)
