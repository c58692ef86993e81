"""Calls between kernels and machine code made elsewhere, in C's convention with 64-bit integers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .calls import call_kernel

WORD = ir.IntType(64)


def _address_of(typing_context: Any, thing: Any) -> Any:
    """Of an array's or a record's data. A tuple is first copied to the caller's stack."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        if isinstance(thing, types.Array):
            value = context.make_array(thing)(context, builder, value).data
        elif isinstance(thing, types.BaseTuple):
            value = cgutils.alloca_once_value(builder, value)
        return builder.ptrtoint(value, WORD)

    return types.int64(thing), generate


def _call_address(typing_context: Any, address: Any, numbers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function = builder.inttoptr(
            args[0], ir.FunctionType(WORD, [WORD] * len(numbers)).as_pointer()
        )
        return builder.call(function, cgutils.unpack_tuple(builder, args[1]))

    return types.int64(types.int64, types.UniTuple(types.int64, len(numbers))), generate


def _callback(typing_context: Any, function: Any, record: Any, group: Any) -> Any:
    """An address at which to call `function(record, group, a, b, c)`, which returns an integer.

    The record and the tuple give only their types here. The caller passes `address_of` each.
    """
    call = typing_context.resolve_function_type(function, (record, group, *[types.int64] * 3), {})

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        name = builder.module.get_unique_name(f"callback.{function.dispatcher.__name__}")
        thunk = ir.Function(builder.module, ir.FunctionType(WORD, [WORD] * 5), name)
        thunk.linkage = "internal"
        inner = ir.IRBuilder(thunk.append_basic_block())
        first = inner.inttoptr(thunk.args[0], args[1].type)
        second = inner.load(inner.inttoptr(thunk.args[1], args[2].type.as_pointer()))
        compiled = function.dispatcher.overloads[call.args]
        _, result = call_kernel(context, inner, compiled, (first, second, *thunk.args[2:]))
        inner.ret(result)
        return builder.ptrtoint(thunk, WORD)

    return types.int64(function, record, group), generate


address_of: Callable[[Any], int] = intrinsic(_address_of)
call_address: Callable[[int, tuple[int, ...]], int] = intrinsic(_call_address)
callback: Callable[[Callable[..., int], Any, Any], int] = intrinsic(_callback)
