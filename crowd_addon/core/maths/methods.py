"""Teaches numba the methods and operators of a named tuple."""

import operator
from collections.abc import Callable
from inspect import Signature, isfunction, signature
from typing import Any

from numba.core.types.containers import NamedUniTuple
from numba.extending import overload, overload_method

_OPERATORS = "__add__", "__sub__", "__mul__"
_OPTIONS = {"_nrt": False, "error_model": "numpy", "forceinline": True}
_METHODS: dict[str, dict[type, Callable[..., Any]]] = {}  # by name, and then by class


def compile_methods(named_tuple: type) -> None:
    """Let compiled code call a class's public methods, and use its arithmetic operators."""
    for name, method in vars(named_tuple).items():
        if name in _OPERATORS or (isfunction(method) and not name.startswith("_")):
            if name not in _METHODS:
                _register(name, signature(method))
            _METHODS[name][named_tuple] = method


def _register(name: str, parameters: Signature) -> None:
    """Register a name once for all classes, since numba keeps one method of it for all tuples."""
    methods = _METHODS[name] = {}

    def choose(*kinds: Any) -> Any:
        return methods.get(getattr(kinds[0], "instance_class", object))

    vars(choose)["__signature__"] = parameters
    if name in _OPERATORS:
        overload(getattr(operator, name), jit_options=_OPTIONS, strict=False)(choose)
    else:
        overload_method(NamedUniTuple, name, jit_options=_OPTIONS, strict=False)(choose)
