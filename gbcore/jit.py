"""The compile decorators, the records that compiled code works on, and the cache.

This is the only file that touches numba's internals. numba would optimise and emit machine code
for each function together with everything it calls, once per level of the call tree. Here a
`kernel` is only lowered, and each `entry` links, optimises and emits its whole tree once.
"""

import gc
import getpass
import hashlib
import inspect
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast, get_args

import numba
import numpy as np
from filelock import FileLock
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.cpython.unsafe import numbers as unsafe_numbers
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

Record = TypeVar("Record")

BOUNDS_CHECKED = bool(numba.config.BOUNDSCHECK)
UNUSED_CACHE_SECONDS = 30 * 24 * 3600

_OPTIONS = {
    "nopython": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_rewrites": True,
}
_SCALARS = {"int": types.int64, "bool": types.boolean, "None": types.none}


class Array(Protocol):
    """Integers in a record or behind a pointer. Nothing checks the index: mask it into range."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...


def record_dtype(record: type) -> np.dtype[np.void]:
    """The NumPy layout of a class whose annotations declare a record.

    A field is `int` (64 bits), `bool`, another such class, `Annotated[Array, dtype, length]` or
    `Annotated[list[Record], length]`.
    """
    fields: list[tuple[Any, ...]] = []
    for name, kind in inspect.get_annotations(record, eval_str=True).items():
        if hasattr(kind, "__metadata__"):
            base, *element, length = get_args(kind)
            item = element[0] if element else record_dtype(get_args(base)[0])
            fields.append((name, item, (length,)))
        elif kind in (int, bool):
            fields.append((name, np.int64 if kind is int else np.bool_))
        else:
            fields.append((name, record_dtype(kind)))
    return np.dtype(fields, align=True)


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """One kernel's LLVM code, left as it is until an entry links it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """An entry's code with every fragment that it reaches, optimised as a whole."""

    def finalize(self) -> None:
        reached = list(dict.fromkeys(self._linking_libraries))  # type: ignore[has-type]
        for library in reached:
            if isinstance(library, _Fragment):
                callees = dict.fromkeys(library._linking_libraries)
                reached += [callee for callee in callees if callee not in reached]
        # numba's own helpers link only if already referred to, so they go last.
        self._linking_libraries = sorted(reached, key=lambda each: not isinstance(each, _Fragment))
        self._exported = {function.name for function in self.get_defined_functions()}
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Private functions lose their unused arguments and their checks for exceptions.
        for function in self.get_defined_functions():
            if function.name not in self._exported and function.linkage == binding.Linkage.external:
                function.linkage = "internal"
        # One round: numba's first is there to prune reference counts, and we have none.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _ApartFragment(_Fragment):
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
            return super().define_pipelines()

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
            result = result._replace(entry_point=object())
            self.overloads[declared] = result
            self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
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


def apart(function: Function) -> Function:
    """A kernel that is never copied into its caller, whose hot loop it would crowd."""
    return _kernel(function, _ApartFragment, forceinline=False)


def entry(function: Function) -> Function:
    """Compiled code that Python calls. It runs without the GIL."""
    options = {**_OPTIONS, "nogil": True, "forceinline": False}
    return cast(Function, CPUDispatcher(function, {}, options, _pipeline(_Program)))


def _pointer(typing_context: Any, array: Any) -> Any:
    """The array's bare address, which costs one register to pass around instead of seven."""
    if BOUNDS_CHECKED:
        return array(array), lambda context, builder, signature, args: args[0]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), generate


def _switch(typing_context: Any, function: Any, leading: Any, byte: Any) -> Any:
    """Calls `function(*leading, byte)` through a jump table with one case per value.

    The function must be `inline`: each case then keeps only the code for its own constant.
    """
    call = typing_context.resolve_function_type(function, (*leading, types.int64), {})

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target = context.get_function(function, call)
        values = cgutils.unpack_tuple(builder, args[1])
        done = builder.append_basic_block("done")
        table = builder.switch(args[2], done)
        for value in range(256):
            constant = ir.Constant(ir.IntType(64), value)
            case = builder.append_basic_block(f"case.{value}")
            table.add_case(constant, case)
            builder.position_at_end(case)
            target(builder, (*values, constant))
            builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.none(function, leading, types.int64), generate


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


pointer: Callable[[Any], Array] = intrinsic(_pointer)
switch: Callable[[Callable[..., None], tuple[Any, ...], int], None] = intrinsic(_switch)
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


def source_key(folders: list[Path]) -> str:
    """Changes whenever the compiled code could. numba itself looks only at the entry's own file."""
    build = (sys.version, numba.__version__, np.__version__, numba.config.OPT, BOUNDS_CHECKED)
    digest = hashlib.sha256(repr((build, binding.get_host_cpu_name())).encode())
    # The folders' own names count because numba files its cache under the source's path.
    for path in [Path(__file__), *(file for top in folders for file in sorted(top.rglob("*.py")))]:
        digest.update(os.fsencode(path) + b"\0" + path.read_bytes())
    return digest.hexdigest()[:24]


def _cache_roots(preferred: Path) -> Iterator[Path]:
    yield preferred
    # Cached code is executed, so in the shared temporary folder it must be ours alone.
    with suppress(OSError, KeyError):
        private = Path(tempfile.gettempdir(), f"gbcore-{getpass.getuser()}")
        private.mkdir(mode=0o700, exist_ok=True)
        status = private.lstat()
        if not hasattr(os, "getuid") or (
            status.st_uid == os.getuid() and not status.st_mode & 0o77
        ):
            yield private


@contextmanager
def _locked_cache(preferred: Path, key: str) -> Iterator[Path | None]:
    """The first cache folder that can be written, held so that only one process compiles."""
    for root in _cache_roots(preferred):
        lock = FileLock(root / f"{key}.lock")
        try:
            (root / key).mkdir(parents=True, exist_ok=True)
            os.utime(root / key)
            lock.acquire()
        except OSError:
            continue
        try:
            yield root / key
        finally:
            lock.release()
        return
    yield None


def _remove_unused_caches(root: Path) -> None:
    for folder in root.iterdir():
        with suppress(OSError):
            if folder.is_dir() and time.time() - folder.stat().st_mtime > UNUSED_CACHE_SECONDS:
                shutil.rmtree(folder)
                folder.with_suffix(".lock").unlink()


@cache
def _announce_compiling() -> None:
    print(
        "gbcore: compiling the emulator for this computer. It takes under a minute, once.",
        file=sys.stderr,
        flush=True,
    )


@contextmanager
def _quick_compiler() -> Iterator[None]:
    """numba spells out every record's layout for its logs, hundreds of times for each function."""
    full_repr, collecting = types.Record.__repr__, gc.isenabled()
    types.Record.__repr__ = lambda record: f"Record({record._code})"
    gc.disable()
    try:
        yield
    finally:
        types.Record.__repr__ = full_repr
        if collecting:
            gc.enable()


def _load_or_compile(dispatcher: Any, signature: tuple[Any, ...], folder: Path | None) -> None:
    result = None
    if folder:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            stored = numba.core.caching.FunctionCache(dispatcher.py_func)
        finally:
            numba.config.CACHE_DIR = previous
        try:
            result = stored.load_overload(signature, dispatcher.targetctx)
        except Exception:  # A damaged file can fail in any way that unpickling can.
            stored.flush()
    if result:
        dispatcher.add_overload(result)
    else:
        _announce_compiling()
        with _quick_compiler():
            dispatcher.compile(signature)
        if folder:
            with suppress(OSError):  # A full disk costs the next start a compile, no more.
                stored.save_overload(signature, dispatcher.overloads[signature])
            _remove_unused_caches(folder.parent)
    dispatcher.disable_compile()


def prepare(entries: dict[Any, tuple[Any, ...]], folders: list[Path], root: Path) -> None:
    """Loads or compiles each entry for the types of its sample arguments.

    `folders` hold all the source that the entries reach. `root` is where to keep the cache.
    """
    with (
        _locked_cache(root, source_key(folders)) as folder,
        numba.core.compiler_lock.global_compiler_lock,
    ):
        for dispatcher, samples in entries.items():
            if not dispatcher.overloads:
                _load_or_compile(dispatcher, tuple(map(numba.typeof, samples)), folder)
