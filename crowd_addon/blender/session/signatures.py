"""Hashes the inputs of a step of a bake, to find its result again within a session."""

import hashlib
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import partial
from itertools import count
from types import FunctionType, MethodType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...core.animation.skeleton import Clip

_PLAIN = str, int, float, complex, Enum, np.generic, range, slice, type, type(None)
_NUMBERS = count()
_CLIPS = WeakKeyDictionary[Clip, bytes]()  # which are large, never change, and outlive a bake
_IDENTITIES = WeakKeyDictionary[Any, int]()


class Signer:
    """Hashes values by their contents, and reads one that recurs only once.

    An object of any other kind than those of plain data counts by its identity, so it must not
    change. Nothing may change while a signer is in use.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, bytes]] = {}  # with the value, so its id stays taken

    def __call__(self, *values: Any) -> bytes:
        return hashlib.sha256(b"".join(map(self._of, values))).digest()

    def _of(self, value: Any) -> bytes:
        if isinstance(value, _PLAIN):
            text = repr(value).encode()
            return b"%d:%b" % (len(text), text)
        if isinstance(value, bytes):
            return hashlib.sha256(value).digest()
        if isinstance(value, np.ndarray):
            digest = hashlib.sha256(f"{value.dtype.str}{value.shape}".encode())
            digest.update(value.tobytes())
            return digest.digest()
        if isinstance(value, Clip) and value not in _CLIPS:
            _CLIPS[value] = self(*self._parts_of(value))
        if isinstance(value, Clip):
            return _CLIPS[value]
        if id(value) not in self._known:
            self._known[id(value)] = value, b"a ring"
            self._known[id(value)] = value, self(type(value).__name__, *self._parts_of(value))
        return self._known[id(value)][1]

    def _parts_of(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            return value
        if isinstance(value, dict):
            return [each for item in value.items() for each in item]
        if isinstance(value, set | frozenset):
            return sorted(map(self._of, value))
        if is_dataclass(value):
            return [getattr(value, field.name) for field in fields(value)]
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__qualname__, value.__code__.co_firstlineno, value.__defaults__, cells
        try:
            return [_IDENTITIES.setdefault(value, next(_NUMBERS))]
        except TypeError:  # it cannot be known again, so it equals nothing
            return [next(_NUMBERS)]
