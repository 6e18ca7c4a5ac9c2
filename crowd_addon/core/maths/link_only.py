"""Compiles a callee only as far as kernels need to link it in, through numba's internals."""

from functools import cache
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkOnlyLibrary(JITCodeLibrary):
    """Holds a callee's code as it is, for the kernels that link it in to optimize.

    numba would optimize and assemble every function anew at each level of callers above it.
    """

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _LinkOnlyCompiler(Compiler):
    """Compiles a callee only as far as kernels need to link it in."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        result = super().compile_extra(function)
        key = object().__sizeof__  # numba files a function under a unique built-in
        result.target_context.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


def callee_compiler(*arguments: Any, **options: Any) -> Any:
    """Return the compiler for one callee: the link-only one, or numba's own if that one fails."""
    return (_LinkOnlyCompiler if _can_link() else Compiler)(*arguments, **options)


@cache
def _can_link() -> bool:
    """Tell whether a tiny kernel can call a function that was compiled only for linking."""
    try:
        callee = numba.njit(pipeline_class=_LinkOnlyCompiler)(lambda number: number + 1)
        return bool(numba.njit(lambda number: callee(number))(1) == 2)
    except Exception:  # changed internals fail in any way
        return False
