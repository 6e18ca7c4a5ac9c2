"""Defines the decorators that compile hot loops, and what those loops may use.

Kernels cannot allocate. Without reference counts, arrays cost little to pass on.

The cache and the link-only compiler use numba's internals. Where those are not as expected,
numba compiles as it does by default, in each process anew.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import numba
from numba import types
from numba.core import cgutils, event
from numba.extending import intrinsic

from ..system.garbage_collector import collector_paused

Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: dict[tuple[str, str], Any] = {}  # all that are cached, by module and name

_FUNCTIONS: set[Callable[..., Any]] = set()


def _accepted(**options: Any) -> dict[str, Any]:
    """Return those of numba's undocumented options that it has. They only save time."""
    with suppress(ImportError):
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}


_OPTIONS = {"error_model": "numpy", "nogil": True, **_accepted(_nrt=False, no_cfunc_wrapper=True)}
_CALLEE_OPTIONS = _accepted(no_cpython_wrapper=True)
with suppress(Exception):  # changed internals fail in any way
    from .link_only import callee_compiler

    _CALLEE_OPTIONS["pipeline_class"] = callee_compiler


def cached(function: Function, **options: Any) -> Function:
    """Compile a function with numba, and keep its machine code in the cache on disk."""
    _FUNCTIONS.add(function)
    compiled = numba.njit(**_OPTIONS, **options)(function)
    KERNELS[function.__module__, function.__qualname__] = compiled
    # numba's own cache is no fallback, as it returns stale code after an edit to a callee.
    with suppress(Exception):
        from .kernel_files import KernelFiles

        compiled._cache = KernelFiles(function)
    return compiled


def is_stored(compiled: Any, arguments: tuple[Any, ...]) -> bool:
    """Tell whether a kernel is on disk for these argument types, in the cache or as shipped."""
    with suppress(Exception):
        return bool(compiled._cache.holds(arguments, compiled.targetctx))
    return False


def has_cache(compiled: Any) -> bool:
    """Tell whether a kernel that one process compiles can be loaded by another."""
    return hasattr(getattr(compiled, "_cache", None), "holds")


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls."""
    return cached(function)


def _widen(kind: Any) -> Any:
    """Return the 64-bit type for a numba number type, and any other type as it is."""
    kind = types.unliteral(kind)
    if isinstance(kind, types.Float):
        return types.float64
    if isinstance(kind, types.Integer) and kind != types.uint64:
        return types.int64
    return kind


def _callee(function: Function, **options: Any) -> Function:
    """Compile a function that only other compiled code may call."""
    compiled = numba.njit(**_CALLEE_OPTIONS, **_OPTIONS, **options)(function)
    _FUNCTIONS.add(function)
    # One compilation, not one for each mix of number widths and constants among its callers.
    if template := getattr(compiled, "get_call_template", None):
        compiled.get_call_template = lambda args, kws: template(tuple(map(_widen, args)), kws)
    return compiled


def inlined(function: Function) -> Function:
    """Compile a function to be inlined into kernels.

    Only compiled code may call it; numbers arrive 64 bits wide.
    """
    return _callee(function, forceinline=True)


def finite(function: Function) -> Function:
    """Compile as `inlined` does, for code that never meets a NaN.

    `min` and `max` then become one instruction.
    """
    return _callee(function, forceinline=True, fastmath={"nnan", "nsz"})


def routine(function: Function) -> Function:
    """Compile a function that kernels call without inlining, which is quicker to compile."""
    return _callee(function)


def _stack_allocator(element: Any) -> Callable[[int], Any]:
    """Return an intrinsic with which a kernel reserves an array of this type on the stack."""

    def allocate(typing_context: Any, length: Any) -> Any:
        if not isinstance(length, types.IntegerLiteral):
            return None

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return cgutils.alloca_once(
                builder, context.get_data_type(element), size=length.literal_value
            )

        return types.CPointer(element)(length), generate

    return intrinsic(prefer_literal=True)(allocate)


# Uninitialized memory of constant length that lasts until the calling function returns.
stack_floats = _stack_allocator(types.float32)
stack_doubles = _stack_allocator(types.float64)
stack_ints = _stack_allocator(types.int32)


@contextmanager
def on_compile(tell: Callable[[float], None]) -> Iterator[None]:
    """Call `tell` whenever a function is not in the cache, with the part compiled by now."""
    begun = set()

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            begun.add(started.data["dispatcher"].py_func)
            tell(len(begun & _FUNCTIONS) / len(_FUNCTIONS))

        def on_end(self, ended: Any) -> None:
            pass

    with collector_paused(), event.install_listener("numba:compile", Listener()):
        yield
