"""Eight doubles as one value inside kernels, which LLVM maps to the machine's SIMD registers.

Most of the walker's loops run over a few dozen numbers: too few for the automatic vectoriser.
Arrays are flat and contiguous, and no bounds are checked. After an edit here, clear the cache of
the kernels that use it.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

LANES = 8

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)
_operation = cast(Callable[[Callable[..., Any]], Callable[..., Any]], intrinsic)


class _Lanes(types.Type):  # type: ignore[misc]
    """The type as numba sees it."""


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_LANES = _Lanes("lanes")
_DOUBLES = types.float64[::1]


def _address(context: Any, builder: Any, array: Any, index: Any) -> Any:
    first = context.make_array(_DOUBLES)(context, builder, array).data
    return builder.bitcast(builder.gep(first, [index]), _VECTOR.as_pointer())


@_operation
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index : index + LANES]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, *values), align=8, typ=_VECTOR)

    return _LANES(_DOUBLES, types.intp), emit


@_operation
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array[index : index + LANES] = lanes`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, *values[:2]), align=8)
        return context.get_dummy_value()

    return types.void(_DOUBLES, types.intp, _LANES), emit


@_operation
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        single = builder.insert_element(_VECTOR(ir.Undefined), values[0], _INDEX(0))
        return builder.shuffle_vector(single, single, ir.VectorType(_INDEX, LANES)(None))

    return _LANES(types.float64), emit


@_operation
def add_product(_: Any, total: Any, left: Any, right: Any) -> Any:
    """`total + left * right`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f64")
        return builder.call(fused, [values[1], values[2], values[0]])

    return _LANES(_LANES, _LANES, _LANES), emit


@_operation
def lane_sum(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, in pairs."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        terms = [builder.extract_element(values[0], _INDEX(lane)) for lane in range(LANES)]
        while half := len(terms) // 2:
            terms = list(map(builder.fadd, terms[:half], terms[half:], strict=True))
        return terms[0]

    return types.float64(_LANES), emit
