"""The decorators that compile hot loops, and what those loops may use.

Kernels cannot allocate. Without reference counts, bundles of arrays cost nothing to pass on.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import cgutils, event, types
from numba.extending import intrinsic

from .kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

in_parallel: Callable[[int], range] = numba.prange

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}


def _cached(function: Function, **options: Any) -> Function:
    shared_folder = numba.config.CACHE_DIR
    source = Path(function.__code__.co_filename)
    numba.config.CACHE_DIR = str(cache_folder(function.__module__, source))
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    finally:
        numba.config.CACHE_DIR = shared_folder


def kernel(function: Function) -> Function:
    """A loop that Python calls."""
    return _cached(function)


def parallel_kernel(function: Function) -> Function:
    """A kernel whose `in_parallel` loop is shared among the cores. Call it from one thread only."""
    return _cached(function, parallel=True)


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    if isinstance(kind, types.Float):
        return types.float64
    if isinstance(kind, types.Integer) and kind != types.uint64:
        return types.int64
    return kind


def _callee(function: Function, **options: Any) -> Function:
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function)
    template = compiled.get_call_template
    # One compilation, not one for each mix of number widths and constants among its callers.
    compiled.get_call_template = lambda args, kws: template(tuple(map(_widen, args)), kws)
    return compiled


def inlined(function: Function) -> Function:
    """A part of a hot loop. Only compiled code may call it; numbers arrive 64 bits wide."""
    return _callee(function, forceinline=True)


def routine(function: Function) -> Function:
    """Like `inlined`, for code that is long or seldom run: it compiles faster."""
    return _callee(function)


def _stack_allocator(element: Any) -> Callable[[int], Any]:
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


def core_count() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


@contextmanager
def thread_limit(threads: int) -> Iterator[None]:
    before = numba.get_num_threads()
    numba.set_num_threads(min(threads, core_count()))
    try:
        yield
    finally:
        numba.set_num_threads(before)


@contextmanager
def on_compile(tell: Callable[[], None]) -> Iterator[None]:
    """Call `tell` whenever a function is not in the cache and must be compiled."""

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            tell()

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
