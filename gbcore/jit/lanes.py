"""Several 16-bit numbers at once, in the host's vector registers.

Wherever lanes meet an integer, it stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .records import Array

WIDE = 32  # lanes, for long loops. Others have eight

_WORD, _INDEX = ir.IntType(64), ir.IntType(32)
_OPERATORS = {
    "add": "add",
    "mul": "mul",
    "and_": "and_",
    "or_": "or_",
    "xor": "xor",
    "lshift": "shl",
    "rshift": "lshr",
}


class Lanes(Protocol):
    def __add__(self, other: "Lanes | int") -> "Lanes": ...
    def __mul__(self, other: "Lanes | int") -> "Lanes": ...
    def __and__(self, other: "Lanes | int") -> "Lanes": ...
    def __or__(self, other: "Lanes | int") -> "Lanes": ...
    def __xor__(self, other: "Lanes | int") -> "Lanes": ...
    def __lshift__(self, other: int) -> "Lanes": ...
    def __rshift__(self, other: int) -> "Lanes": ...


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        super().__init__(f"Lanes{count}")
        self.vector = ir.VectorType(ir.IntType(16), count)


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _widened(kind: Any) -> Any:
    return kind if isinstance(kind, _LanesType) else types.int64


def _as_vector(builder: Any, vector: Any, value: Any) -> Any:
    if value.type == vector:
        return value
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, vector.count)(None))


def _define(function: Any, instruction: str) -> None:
    def typer(lanes: Any, other: Any) -> Any:
        return lanes(lanes, _widened(other)) if isinstance(lanes, _LanesType) else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(args[0], _as_vector(builder, args[0].type, args[1]))

    type_callable(function)(lambda context: typer)
    for other in (_LanesType, types.int64):
        lower_builtin(function, _LanesType, other)(generate)


for _name, _instruction in _OPERATORS.items():
    _define(getattr(operator, _name), _instruction)


def _vector_at(context: Any, builder: Any, kind: Any, args: Any, vector: Any) -> Any:
    array, index = args[:2]
    if isinstance(kind, types.Array):
        parts = context.make_array(kind)(context, builder, array)
        array = parts.data
        if context.enable_boundscheck:
            items = vector.count * vector.element.width // kind.dtype.bitwidth
            for each in (index, builder.add(index, _WORD(items - 1))):
                cgutils.do_boundscheck(context, builder, each, parts.nitems)
    return builder.bitcast(builder.gep(array, [index]), vector.as_pointer())


def _getter(kind: _LanesType) -> Any:
    def get(typing_context: Any, array: Any, index: Any) -> Any:
        """Two bytes for each lane, from an item on, whatever the array's type."""

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.load(_vector_at(context, builder, array, args, kind.vector), align=1)

        return kind(array, types.int64), generate

    return intrinsic(get)


def _put_lanes(typing_context: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _vector_at(context, builder, array, args, lanes.vector), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, lanes), generate


def _put_low_bytes(typing_context: Any, array: Any, index: Any, planes: Any) -> Any:
    """From a tuple of up to four: the first lane of each, then the second of each, and so on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def shuffle(first: Any, second: Any, order: list[int]) -> Any:
            return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(order))(order))

        count = planes.dtype.vector.count
        narrow = ir.VectorType(ir.IntType(8), count)
        parts = [builder.trunc(each, narrow) for each in cgutils.unpack_tuple(builder, args[2])]
        parts += [narrow(ir.Undefined)] * (4 - len(parts))
        low, high = (shuffle(parts[at], parts[at + 1], list(range(2 * count))) for at in (0, 2))
        order = [plane * count + lane for lane in range(count) for plane in range(len(planes))]
        woven = shuffle(low, high, order)
        builder.store(woven, _vector_at(context, builder, array, args, woven.type), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, planes), generate


def _spread(typing_context: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_vector(builder, signature.return_type.vector, args[0])

    return _LanesType(8)(types.int64), generate


def _where(typing_context: Any, tested: Any, if_set: Any, if_zero: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_zero = builder.icmp_unsigned("==", args[0], tested.vector(None))
        return builder.select(
            is_zero, *(_as_vector(builder, tested.vector, it) for it in args[:0:-1])
        )

    return tested(tested, _widened(if_set), _widened(if_zero)), generate


def _first_bytes_between(typing_context: Any, array: Any, index: Any, low: Any, size: Any) -> Any:
    """For each of eight entries of four bytes, a bit: whether `first - low & 0xFF < size`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), 8)
        entries = builder.load(_vector_at(context, builder, array, args, vector), align=1)
        lows, sizes, byte = (_as_vector(builder, vector, it) for it in (*args[2:], _WORD(0xFF)))
        are_between = builder.icmp_signed(
            "<", builder.and_(builder.sub(entries, lows), byte), sizes
        )
        return builder.zext(builder.bitcast(are_between, ir.IntType(8)), _WORD)

    return types.int64(array, *[types.int64] * 3), generate


get_lanes: Callable[[Any, int], Lanes] = _getter(_LanesType(8))
get_wide_lanes: Callable[[Array, int], Lanes] = _getter(_LanesType(WIDE))
put_lanes: Callable[[Array, int, Lanes], None] = intrinsic(_put_lanes)
put_low_bytes: Callable[[Array, int, tuple[Lanes, ...]], None] = intrinsic(_put_low_bytes)
spread: Callable[[int], Lanes] = intrinsic(_spread)
where: Callable[[Lanes, Lanes | int, Lanes | int], Lanes] = intrinsic(_where)
first_bytes_between: Callable[[Array, int, int, int], int] = intrinsic(_first_bytes_between)
