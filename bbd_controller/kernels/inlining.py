"""numba's pipeline for equations, which are only ever inlined into kernels.

By default numba optimizes each function with all that it calls, and makes machine code of it. For
an equation that work is thrown away, and it is repeated at each level of calls. Here an equation
stays LLVM IR, and only the kernel gets the whole-module passes and machine code.
"""

from collections.abc import Callable
from typing import Any

from numba.core import ir, ir_utils, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass

from bbd_controller.core.user_calls import CodeError
from bbd_controller.kernels.diagnosis import check_instructions, explain
from bbd_controller.kernels.lanes import primitive

_TYPE_TESTS: dict[Any, Callable[[Any], bool]] = {}  # By the intrinsic that equations call.


def type_test(test: Callable[[Any], bool]) -> Any:
    """Turn a test of a field's `shape` into a function of a field, whose result is a constant.

    Code under `if test(block.field)` is compiled only for the layouts in which the test holds.
    """

    @primitive(test)
    def constant(context: Any, field: Any) -> Any:
        value = test(field)
        return types.boolean(field), lambda context, *_: context.get_constant(types.boolean, value)

    _TYPE_TESTS[constant] = test
    return constant


@register_pass(mutates_CFG=True, analysis_only=False)
class _ResolveTypeTests(FunctionPass):
    """Resolves each branch on a `type_test`, before either side is typed and compiled."""

    _name = "bbd_resolve_type_tests"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        for block in blocks.values():
            if isinstance(branch := block.terminator, ir.Branch):
                _, condition = _call(state, branch.cond)  # numba calls `bool` on each condition.
                function, argument = _call(state, condition)
                if function in _TYPE_TESTS and (field := _field_type(state, argument)) is not None:
                    taken = branch.truebr if _TYPE_TESTS[function](field) else branch.falsebr
                    block.body[-1] = ir.Jump(taken, branch.loc)
        for label in ir_utils.compute_cfg_from_blocks(blocks).dead_nodes():
            del blocks[label]
        return True


def _definition(state: Any, variable: Any) -> Any:
    """Return the one expression that a variable is assigned, or None."""
    return variable and ir_utils.guard(ir_utils.get_definition, state.func_ir, variable)


def _call(state: Any, variable: Any) -> tuple[Any, Any]:
    """Return `f` and `x` if the variable holds `f(x)` for a global `f`, or else two Nones."""
    call = _definition(state, variable)
    is_call = isinstance(call, ir.Expr) and call.op == "call" and call.args
    if is_call and isinstance(called := _definition(state, call.func), ir.Global):
        return called.value, call.args[0]
    return None, None


def _field_type(state: Any, variable: Any) -> Any:
    """Return the type of a variable that holds an argument or a field of one, or else None."""
    value = _definition(state, variable)
    if isinstance(value, ir.Arg):
        return state.args[value.index]
    if isinstance(value, ir.Expr) and value.op == "getattr":
        owner = _field_type(state, value.value)
        if isinstance(owner, types.Record) and value.attr in owner.fields:
            return owner.typeof(value.attr)
    return None


# numba's own passes, without those for features that equations do not use: inner functions,
# `with`, `raise`, array expressions and parallel loops.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    _ResolveTypeTests,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _IrLibrary(JITCodeLibrary):
    """It keeps numba's passes over single functions: without them, kernels are up to 9% slower."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _no_executable(*_: Any) -> Any:
    """numba needs a distinct built-in function by which to look the IR up. It never calls it."""
    return object().__sizeof__


class EquationCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = _IrLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.targetctx = state.targetctx.subtarget(get_executable=_no_executable)
        manager = PassManager("equation")
        for each in _PASSES:
            manager.add_pass(each)
        manager.finalize()
        return [manager]


class UsersEquationCompiler(EquationCompiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        check_instructions(function)
        try:
            return super().compile_extra(function)
        except CodeError:  # Of an equation that this one calls.
            raise
        except Exception as error:  # numba lets other kinds than its own through, unexplained.
            raise explain(function, error) from error
