"""Defines the decorators of `kernel.py` for modules that must be importable without numba.

Registering the add-on imports the pose pass, and importing numba takes over a second. A function
that is marked here is handed to numba only when it is first called.
"""

from collections.abc import Callable
from functools import update_wrapper
from threading import RLock
from typing import Any, TypeVar, cast

import numpy as np

from ..system.dependencies import load_numba

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_LOCK = RLock()
_UNTAUGHT: list[type] = []  # classes whose methods numba does not know yet


class _Deferred:
    """Stands for a compiled function, to Python and to the kernels that call it."""

    def __init__(self, function: Callable[..., Any], decorator: str) -> None:
        update_wrapper(self, function)
        self._function, self._decorator = function, decorator
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self._load())(*arguments)

    @property
    def _numba_type_(self) -> Any:
        return self._load()._numba_type_

    def _load(self) -> Any:
        with _LOCK:
            if self._compiled is None:
                load_numba()
                from . import kernel, methods

                while _UNTAUGHT:
                    methods.compile_methods(_UNTAUGHT.pop())
                self._compiled = getattr(kernel, self._decorator)(self._function)
        return self._compiled


def load(function: Any) -> None:
    """Hand a function to numba now, if it is one that waits for its first call."""
    if isinstance(function, _Deferred):
        function._load()


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls, on its first call."""
    return cast(Function, _Deferred(function, "kernel"))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call, along with the first of them."""
    return cast(Function, _Deferred(function, "routine"))


def inlined(function: Function) -> Function:
    """Compile a function to be inlined into kernels, along with the first of them."""
    return cast(Function, _Deferred(function, "inlined"))


def with_compiled_methods(named_tuple: Class) -> Class:
    """Let kernels use the methods and operators of a named tuple whose fields have one type."""
    _UNTAUGHT.append(named_tuple)
    return named_tuple


def doubles(values: Any) -> np.ndarray:
    """Return values as the one kind of array that these kernels take, so each compiles once."""
    array = np.ascontiguousarray(values, np.float64)
    return array if array.flags.writeable else array.copy()
