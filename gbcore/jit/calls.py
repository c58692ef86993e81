"""How kernels are called: as C functions are, since they raise nothing.

numba's way returns a status, and checks it after every call. That is a third of all that LLVM would
have to read. It is kept for runs with bounds checks, which do raise.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import callconv, cgutils, cpu

BOUNDS_CHECKED = bool(numba.config.BOUNDSCHECK)


class _PlainConvention(callconv.BaseCallConv):  # type: ignore[misc]
    def get_function_type(self, result: Any, arguments: Any) -> Any:
        parameters = self._get_arg_packer(arguments).argument_types
        return ir.FunctionType(self.get_return_type(result).pointee, parameters)

    def get_arguments(self, function: Any) -> Any:
        return function.args

    def decorate_function(self, function: Any, *names_and_types: Any, noalias: bool) -> None:
        function.attributes.add("nounwind")

    def init_call_helper(self, builder: Any) -> None:
        return None

    def return_value(self, builder: Any, value: Any) -> None:
        builder.ret(value)

    def return_user_exc(self, builder: Any, *details: Any, **more: Any) -> None:
        """Such as numba's check that a range's step is not 0."""
        trap = ir.FunctionType(ir.VoidType(), [])
        builder.call(cgutils.get_or_insert_function(builder.module, trap, "llvm.trap"), [])
        builder.unreachable()

    def call_function(self, builder: Any, callee: Any, *details: Any, **more: Any) -> Any:
        raise TypeError(f"A kernel can call only kernels, not {callee.name}")


class _KernelContext(cpu.CPUContext):  # type: ignore[misc]
    call_conv = property(_PlainConvention)


def kernel_context(context: Any) -> Any:
    """The context in which a kernel is defined or declared."""
    copy = context.subtarget()
    copy.__class__ = type(context) if BOUNDS_CHECKED else _KernelContext
    return copy


def call_kernel(context: Any, builder: Any, compiled: Any, values: Any) -> tuple[Any, Any]:
    """Returns the status, which is None unless bounds are checked, and the result."""
    context.add_linking_libs([compiled.library])
    if BOUNDS_CHECKED:
        status, result = context.call_internal_no_propagate(
            builder, compiled.fndesc, compiled.signature, values
        )
        return status, result
    function = kernel_context(context).declare_function(builder.module, compiled.fndesc)
    arguments = context.get_arg_packer(compiled.fndesc.argtypes).as_arguments(builder, values)
    result = builder.call(function, arguments)
    return None, context.get_returned_value(builder, compiled.fndesc.restype, result)


def register_kernel(context: Any, compiled: Any) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        status, result = call_kernel(context, builder, compiled, values)
        if status:
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return result

    context.insert_func_defn([(generate, compiled.entry_point, compiled.fndesc.argtypes)])
