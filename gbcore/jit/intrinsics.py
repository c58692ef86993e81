"""The few things that kernels need and that Python cannot say."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers as unsafe_numbers
from numba.extending import intrinsic

from .calls import BOUNDS_CHECKED
from .records import Array, record_dtype

Record = TypeVar("Record")


def _pointer(typing_context: Any, array: Any) -> Any:
    """The array's bare address, which costs one register to pass around instead of seven."""
    if BOUNDS_CHECKED:
        return array(array), lambda context, builder, signature, args: args[0]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), generate


def _switch(typing_context: Any, function: Any, leading: Any, number: Any, cases: Any) -> Any:
    """Calls `function(*leading, number)` through a jump table, if `number` is below `cases`.

    The function must be `inline`: each case then keeps only the code for its own constant.
    """
    call = typing_context.resolve_function_type(function, (*leading, types.int64), {})

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target = context.get_function(function, call)
        values = cgutils.unpack_tuple(builder, args[1])
        done = builder.append_basic_block("done")
        table = builder.switch(args[2], done)
        for value in range(cases.literal_value):
            constant = ir.Constant(ir.IntType(64), value)
            case = builder.append_basic_block(f"case.{value}")
            table.add_case(constant, case)
            builder.position_at_end(case)
            target(builder, (*values, constant))
            builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.none(function, leading, types.int64, cases), generate


def _rarely(typing_context: Any, condition: Any) -> Any:
    """The condition's truth, with a hint that the code for "false" should get the registers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        truth = context.cast(builder, args[0], condition, types.boolean)
        bit = ir.IntType(1)
        kind = ir.FunctionType(bit, [bit, bit])
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [truth, ir.Constant(bit, 0)])

    return types.boolean(condition), generate


def _take_ticket(typing_context: Any, counter: Any) -> Any:
    """Returns an int64 array's first item and adds one to it, atomically."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = context.make_array(counter)(context, builder, args[0]).data
        return builder.atomic_rmw("add", address, ir.Constant(ir.IntType(64), 1), "monotonic")

    return types.int64(counter), generate


def _as_real(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.DoubleType())

    return types.float64(types.int64), generate


def _as_bits(typing_context: Any, real: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.IntType(64))

    return types.int64(types.float64), generate


def _truncated(typing_context: Any, real: Any) -> Any:
    """A float's whole part, which must fit in 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fptosi(args[0], ir.IntType(64))

    return types.int64(types.float64), generate


def _copy_record(typing_context: Any, to: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[0], args[1], ir.Constant(ir.IntType(64), to.size), 1)
        return context.get_dummy_value()

    return types.none(to, to), generate


copy_record: Callable[[Any, Any], None] = intrinsic(_copy_record)
pointer: Callable[[Any], Array] = intrinsic(_pointer)
switch: Callable[..., None] = intrinsic(prefer_literal=True)(_switch)
as_real: Callable[[int], float] = intrinsic(_as_real)
truncated: Callable[[float], int] = intrinsic(_truncated)
as_bits: Callable[[float], int] = intrinsic(_as_bits)
rarely: Callable[[object], bool] = intrinsic(_rarely)
trailing_zeros: Callable[[int], int] = unsafe_numbers.trailing_zeros
take_ticket: Callable[[Any], int] = intrinsic(_take_ticket)


def local_record(record: type[Record]) -> Callable[[], Record]:
    """For kernels, a function that makes an uninitialised record on the caller's stack.

    If only `inline` functions see it, its fields become the host CPU's registers.
    """

    def make(typing_context: Any) -> Any:
        kind = numba.from_dtype(record_dtype(record))

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            words = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), kind.size // 8))
            return builder.bitcast(words, context.get_value_type(kind))

        return kind(), generate

    return cast(Callable[[], Record], intrinsic(make))
