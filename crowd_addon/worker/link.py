"""Passes calls between two processes, so a custom behavior can steer the worker's agents.

A behavior is a function of the process that registered it, and may use anything there. Plain
values cross as JSON. Any other object stays where it is, and the other end gets a `Remote` for it.
"""

import builtins
import json
import traceback
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from weakref import WeakValueDictionary

import numpy as np

from ..core.errors import CrowdError
from ..core.scenario.behaviors import Percept, Task

_PACKAGE = Path(__file__).parents[1]
_CORE = __name__.removesuffix("worker.link") + "core."
_SEQUENCES = {"list": list, "tuple": tuple}


class ClosedError(BaseException):
    """Signals that the other process has ended.

    It is no `Exception`, so that no behavior catches it.
    """


class Link:
    """Sends calls to the other process over a pipe, and serves its calls while it waits."""

    def __init__(self, incoming: Iterator[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._is_closed = False
        self._lent: dict[int, Any] = {}
        self._loans: Counter[int] = Counter()  # how often each was sent, and not yet released
        self._remotes: WeakValueDictionary[int, Remote] = WeakValueDictionary()
        self.released: list[int] = []  # of the other end's objects, which it may now forget

    def call(self, function: Any, *args: Any, **kwargs: Any) -> Any:
        """Call a `Remote`."""
        self._send("call", (function, args, kwargs))
        return self.receive()

    def attribute(self, owner: Any, name: str) -> Any:
        """Read an attribute of a `Remote`."""
        self._send("get", (owner, name))
        return self.receive()

    def close(self) -> None:
        """Close the generators that are still lent, so that their `finally` clauses run now."""
        self._is_closed = True
        for lent in self._lent.values():
            if isinstance(lent, Generator):
                with suppress(ClosedError, Exception):  # the run has ended for another reason
                    lent.close()

    def send(self, value: Any) -> None:
        """Give the other end's `receive` its result."""
        self._send("return", value)

    def receive(self) -> Any:
        """Serve the other end until it returns a value or raises an error."""
        for line in self._incoming:
            if not line.endswith(b"\n"):
                break
            kind, content, released = json.loads(line)
            content = self._decoded(content)
            for number in released:
                self._loans[number] -= 1
                if not self._loans[number]:
                    del self._lent[number], self._loans[number]
            if kind == "return":
                return content
            if kind == "raise":
                raise _error_from(*content)
            self._serve(getattr if kind == "get" else _apply, content)
        raise ClosedError

    def _serve(self, action: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        """Do what the other end asked, and send back the result or the error."""
        try:
            result = action(*arguments)
        except Exception as error:
            self._send("raise", _described(error))
        else:
            self.send(result)

    def _send(self, kind: str, content: Any) -> None:
        if self._is_closed:
            raise ClosedError
        released, self.released = self.released, []
        line = json.dumps([kind, self._encoded(content), released])
        try:
            self._outgoing.write(f"{line}\n".encode())
            self._outgoing.flush()
        except OSError as error:
            raise ClosedError from error

    def _encoded(self, value: Any) -> Any:
        """Return a value as JSON data, lending by number any object that cannot be sent."""
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Remote):
            return ["yours", value._number]
        if isinstance(value, np.ndarray):
            return ["array", value.tolist()]
        if isinstance(value, Task):
            return ["task", self._encoded(vars(value))]
        if isinstance(value, Percept):
            return ["percept", self._encoded(vars(value))]
        if isinstance(value, dict):
            return ["dict", self._encoded(list(value.items()))]
        if _is_sequence(value):
            return ["list" if isinstance(value, list) else "tuple", [*map(self._encoded, value)]]
        self._lent[id(value)] = value
        self._loans[id(value)] += 1
        return ["mine", id(value)]

    def _decoded(self, value: Any) -> Any:
        """Return the value for JSON data from the other end, with a `Remote` for a lent object."""
        match value:
            case ["yours", number]:
                return self._lent[number]
            case ["mine", number]:
                # Always the same one, as a behavior may keep notes by agent.
                return self._remotes.setdefault(number, Remote(self, number))
            case ["array", rows]:
                return np.array(rows)
            case ["task", fields]:
                return Task(**self._decoded(fields))
            case ["percept", fields]:
                return Percept(**self._decoded(fields))
            case ["dict", pairs]:
                return dict(self._decoded(pairs))
            case [kind, items]:
                return _SEQUENCES[kind](map(self._decoded, items))
        return value


class Remote:
    """Stands for an object of the other process: an agent, a step or a generator."""

    def __init__(self, link: Link, number: int) -> None:
        self._link, self._number = link, number

    def __getattr__(self, name: str) -> Any:
        return self._link.attribute(self, name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._link.call(self, *args, **kwargs)

    def __iter__(self) -> Any:
        return self.__getattr__("__iter__")()

    def __next__(self) -> Any:
        return self.__getattr__("__next__")()

    def close(self) -> None:
        """Close a generator, which is gone already if the run was cancelled."""
        with suppress(ClosedError):
            self.__getattr__("close")()

    def __repr__(self) -> str:
        return self.__getattr__("__repr__")()

    def __del__(self) -> None:
        self._link.released.append(self._number)


def _is_sequence(value: Any) -> bool:
    """Tell whether a value is sent as its items.

    Blender's vectors do; a step is a tuple, but stays.
    """
    kind = type(value)
    return hasattr(kind, "__getitem__") and not kind.__module__.startswith(_CORE)


def _apply(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return function(*args, **kwargs)


def _described(error: Exception) -> tuple[str, Any, list[tuple[str, int | None]]]:
    """Return an error's class name, its text, and the lines of user code that it passed."""
    frames = [*traceback.extract_tb(error.__traceback__), *getattr(error, "remote_frames", ())]
    theirs = [(x.filename, x.lineno) for x in frames if _PACKAGE not in Path(x.filename).parents]
    content = error.value if isinstance(error, StopIteration) else str(error)
    return type(error).__name__, content, theirs


def _error_from(name: str, content: Any, lines: list[tuple[str, int]]) -> Exception:
    """Make an error that reads like the other end's, and that the same `except` catches."""
    if name == "StopIteration":
        return StopIteration(content)
    base = CrowdError if name == "CrowdError" else getattr(builtins, name, Exception)
    kind: Any = type(name, (base,), {"__str__": lambda self: content})
    error = kind.__new__(kind, content)  # without `__init__`, whose arguments differ by class
    error.remote_frames = [traceback.FrameSummary(*line, name="") for line in lines]
    return error
