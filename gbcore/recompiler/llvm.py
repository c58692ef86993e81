"""From LLVM's text to object code, and from that to functions in this process."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding

from ..hardware.entries import Numbers
from ..jit import target_cpu
from .fallback import TranslationError

ARCHITECTURES = ("x86_64", "aarch64", "arm64")

_PRELUDE = """
declare i64 @llvm.smin.i64(i64, i64)
attributes #0 = { nounwind }
"""


class Target(NamedTuple):
    triple: str
    cpu: str = ""
    features: str = ""

    @property
    def architecture(self) -> str:
        return self.triple.partition("-")[0]

    def machine(self) -> Any:
        return binding.Target.from_triple(self.triple).create_target_machine(
            self.cpu, self.features, opt=1, reloc="pic", codemodel="small", jit=True
        )


def this_computer() -> Target:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return Target(binding.get_process_triple(), *target_cpu())


def compile_module(text: str, target: Target) -> bytes:
    machine = target.machine()
    with binding.parse_assembly(_PRELUDE + text, binding.create_context()) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        passes = binding.create_new_module_pass_manager()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, binding.create_pass_builder(machine, binding.PipelineTuningOptions(1)))
        return bytes(machine.emit_object(module))


class Loader:
    """What it loads stays in memory for as long as it lives."""

    def __init__(self) -> None:
        target = this_computer()
        if target.architecture not in ARCHITECTURES:
            raise TranslationError(f"the processor is {target.architecture}")
        empty = binding.parse_assembly("")
        self._engine = binding.create_mcjit_compiler(empty, target.machine())

    def load(self, code: bytes, table: str, count: int) -> Numbers:
        """Returns the addresses in one of the code's tables."""
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        address = self._engine.get_global_value_address(table)
        if not address:
            raise TranslationError(f"LLVM did not load {table}")
        return np.frombuffer(ctypes.string_at(address, 8 * count), np.int64)
