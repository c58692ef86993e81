"""The compile decorators.

numba would optimise and emit machine code for each function together with everything it calls,
once per level of the call tree. Here a `kernel` is only lowered, and each `entry` links, optimises
and emits its whole tree once.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from llvmlite import binding
from numba import config, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from .calls import kernel_context, register_kernel
from .passes import kernel_passes

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}
_SCALARS = {"int": types.int64, "bool": types.boolean, "None": types.none}


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """One kernel's LLVM code, left as it is until an entry links it."""

    def add_ir_module(self, module: Any) -> None:
        self._final_module = binding.parse_assembly(str(module))

    def finalize(self) -> None:
        self._finalized = True


def _linked(modules: list[Any]) -> Any:
    """In halves, since each link takes as long as the module that it adds to is large."""
    if len(modules) == 1:
        return modules[0].clone()
    whole = _linked(modules[: len(modules) // 2])
    whole.link_in(_linked(modules[len(modules) // 2 :]))
    return whole


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """An entry's code with every fragment that it reaches, optimised as a whole."""

    def finalize(self) -> None:
        reached = list(dict.fromkeys(self._linking_libraries))  # type: ignore[has-type]
        for library in reached:
            if isinstance(library, _Fragment):
                callees = dict.fromkeys(library._linking_libraries)
                reached += [callee for callee in callees if callee not in reached]
        self._exported = {function.name for function in self.get_defined_functions()}
        if modules := [each._final_module for each in reached if isinstance(each, _Fragment)]:
            self._final_module.link_in(_linked(modules))
        # numba's own helpers link only if already referred to, so they go last.
        self._linking_libraries = [each for each in reached if not isinstance(each, _Fragment)]
        super().finalize()

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # Private functions lose their unused arguments.
        for function in self.get_defined_functions():
            if function.name not in self._exported and function.linkage == binding.Linkage.external:
                function.linkage = "internal"
        builder = self._codegen._pass_builder()
        # Each function is tidied once, before it is copied into perhaps hundreds of callers.
        first = binding.create_new_module_pass_manager()
        first.add_sroa_pass()
        first.add_simplify_cfg_pass()
        first.add_dead_arg_elimination_pass()
        first.add_instruction_combine_pass()
        first.add_simplify_cfg_pass()
        first.run(self._final_module, builder)
        builder = self._codegen._pass_builder(opt=min(int(config.OPT), 2))
        builder.getModulePassManager().run(self._final_module, builder)


class _NoinlineFragment(_Fragment):
    def finalize(self) -> None:
        for function in self.get_defined_functions():
            function.add_function_attribute("noinline")
        super().finalize()


def _pipeline(library_class: type) -> type:
    class Pipeline(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            library = library_class(
                self.state.targetctx.codegen(), self.state.func_id.func_qualname
            )
            library.enable_object_caching()
            self.state.library = library
            if issubclass(library_class, _Fragment):
                self.state.flags.no_compile = True
                self.state.targetctx = kernel_context(self.state.targetctx)
            return [kernel_passes()]

    return Pipeline


def _annotated_type(annotation: object) -> Any:
    return _SCALARS.get(getattr(annotation, "__name__", str(annotation)))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Compiles once, with the annotated scalar types, whatever integers its callers pass."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        signature = inspect.signature(self.py_func)
        declared = tuple(
            _annotated_type(parameter.annotation) or given
            for parameter, given in zip(signature.parameters.values(), args, strict=True)
        )
        if declared not in self.overloads:
            result = self._compiler.compile(declared, _annotated_type(signature.return_annotation))
            # With no machine code there is no entry point, which numba uses as a key.
            result = result._replace(entry_point=object(), type_annotation=None, metadata={})
            self.overloads[declared] = result
            register_kernel(self.targetctx, result)
        return super().get_call_template(declared, kws)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.py_func.__name__} is a kernel: only compiled code can call it")


def _kernel(function: Function, library_class: type = _Fragment, **options: bool) -> Function:
    all_options = {**_OPTIONS, "no_cpython_wrapper": True, **options}
    return cast(Function, _Kernel(function, {}, all_options, _pipeline(library_class)))


def kernel(function: Function) -> Function:
    """Compiled code that allocates nothing, raises nothing and touches no Python object."""
    return _kernel(function, forceinline=False)


def inline(function: Function) -> Function:
    """A kernel that is always copied into its caller."""
    return _kernel(function, forceinline=True)


def noinline(function: Function) -> Function:
    """A kernel that is never copied into its caller, whose hot loop it would crowd."""
    return _kernel(function, _NoinlineFragment, forceinline=False)


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It runs without the GIL."""
    options = {**_OPTIONS, "nogil": True, "forceinline": False}
    return cast(Function, CPUDispatcher(function, {}, options, _pipeline(_Program)))


@cache
def unchecked(prepared: Function) -> Function:
    """An entry without numba's look at its arguments' types, which takes microseconds.

    The arguments must have the types that it was prepared for, and arrays must be contiguous.
    """
    (result,) = cast(Any, prepared).overloads.values()
    return cast(Function, result.entry_point)
