"""numba's steps from bytecode to LLVM, less those for what kernels never use."""

from typing import Any

from numba import types
from numba.core import ir, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.extending import intrinsic


def _chooser(comparison: str) -> Any:
    def choose(typing_context: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.select(builder.icmp_signed(comparison, *args), *args)

        return types.int64(types.int64, types.int64), generate

    return intrinsic(choose)


_BUILTINS = {"min": _chooser("<"), "max": _chooser(">")}


@register_pass(mutates_CFG=False, analysis_only=False)
class _PlainBuiltins(FunctionPass):  # type: ignore[misc]
    """`min` and `max` of two integers. numba's own are compiled afresh wherever they are used."""

    _name = "gbcore_plain_builtins"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.func_ir.generator_info = None  # from a pass that we leave out
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                if isinstance(assignment.value, ir.Global) and assignment.value.name in _BUILTINS:
                    assignment.value.value = _BUILTINS[assignment.value.name]
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _StripPhis(typed_passes.PreLowerStripPhis):  # type: ignore[misc]
    """Without then working out when each variable dies, which matters only for reference counts."""

    _name = "gbcore_strip_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = self._strip_phi_nodes(state.func_ir)
        return True


def kernel_passes() -> PassManager:
    passes = PassManager("nopython")
    for each in (
        untyped_passes.TranslateByteCode,
        untyped_passes.FixupArgs,
        _PlainBuiltins,
        untyped_passes.ReconstructSSA,
        typed_passes.NopythonTypeInference,
        _StripPhis,
        typed_passes.NativeLowering,
        typed_passes.NoPythonBackend,
    ):
        passes.add_pass(each)
    passes.finalize()
    return passes
