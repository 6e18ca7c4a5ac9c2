"""Reads and writes the list of the argument types with which each warm-up calls its kernels.

A warm-up meets its kernels one after another, as each needs the results of the last. With their
types known beforehand, several processes can compile them at once. An outdated list costs only
time. scripts/list_kernels.py writes it.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from numba import types

from .bundle import _BundleType
from .deferred import load
from .kernel import KERNELS

FILE = Path(__file__).with_suffix(".json")
_PACKAGE = __name__.removesuffix("core.maths.kernel_signatures")


class Signature(NamedTuple):
    """Names a kernel, and holds the numba types of its arguments in one call."""

    module: str  # within the package
    name: str
    arguments: tuple[Any, ...]

    @property
    def kernel(self) -> Any:
        """Return the kernel, or None if there is no longer one of this name."""
        with suppress(ImportError):
            load(getattr(import_module(_PACKAGE + self.module), self.name, None))
        return KERNELS.get((_PACKAGE + self.module, self.name))


def signatures_in_use() -> list[Signature]:
    """Return the signatures with which this process has called kernels."""
    return [
        Signature(module.removeprefix(_PACKAGE), name, tuple(arguments))
        for (module, name), kernel in sorted(KERNELS.items())
        for arguments in kernel.signatures
    ]


def text_of(by_warm_up: Mapping[str, Iterable[Signature]]) -> str:
    """Return the list as JSON, with a line for each bundle and each signature."""
    bundles: dict[str, Any] = {}
    warm_ups = {
        warm_up: [[x.module, x.name, *(_encoded(y, bundles) for y in x.arguments)] for x in own]
        for warm_up, own in by_warm_up.items()
    }
    tables = {"bundles": [[name, *bundle] for name, bundle in bundles.items()], **warm_ups}
    parts = (
        f'"{name}": [\n' + ",\n".join(map(json.dumps, x)) + "\n]" for name, x in tables.items()
    )
    return "{\n" + ",\n".join(parts) + "\n}\n"


def listed_signatures(warm_ups: Iterable[str]) -> list[Signature]:
    """Return the listed signatures of some warm-ups, each once, if their kernels still exist."""
    tables, bundles = json.loads(FILE.read_text(encoding="utf-8")), dict[str, Any]()
    for name, label, members, rows in tables["bundles"]:
        members = tuple((member, _decoded(kind, bundles), at) for member, kind, at in members)
        bundles[name] = _BundleType(label, members, tuple((x, tuple(shape)) for x, shape in rows))
    signatures = [
        Signature(module, name, tuple(_decoded(each, bundles) for each in arguments))
        for warm_up in warm_ups
        for module, name, *arguments in tables.get(warm_up, ())
    ]
    return [each for each in dict.fromkeys(signatures) if each.kernel is not None]


def _encoded(kind: Any, bundles: dict[str, Any]) -> Any:
    """Describe a numba type in JSON's terms, and add any new bundle to `bundles`."""
    if isinstance(kind, _BundleType):
        members = [[name, _encoded(x, bundles), at] for name, (x, at) in kind.members.items()]
        bundle = [kind.name, members, list(kind.rows.items())]
        name = next((x for x in bundles if bundles[x] == bundle), f"{kind.name} {len(bundles)}")
        bundles[name] = bundle
        return name
    if isinstance(kind, types.Array):
        return ["array", _encoded(kind.dtype, bundles), kind.ndim, kind.layout, not kind.mutable]
    if isinstance(kind, types.BaseNamedTuple):
        owner = kind.instance_class
        items = [_encoded(each, bundles) for each in kind]
        return ["named tuple", owner.__module__.removeprefix(_PACKAGE), owner.__name__, *items]
    if isinstance(kind, types.BaseTuple):
        return ["tuple", *(_encoded(each, bundles) for each in kind)]
    name = "boolean" if kind == types.boolean else str(kind)
    if getattr(types, name, None) == kind:
        return name
    raise TypeError(f"A kernel's argument of type {kind} cannot be listed")


def _decoded(description: Any, bundles: Mapping[str, Any]) -> Any:
    """Return the numba type that `_encoded` described."""
    match description:
        case ["array", element, dimensions, layout, is_readonly]:
            return types.Array(_decoded(element, bundles), dimensions, layout, is_readonly)
        case ["named tuple", module, name, *items]:
            owner = getattr(import_module(_PACKAGE + module), name)
            return types.BaseTuple.from_types([_decoded(each, bundles) for each in items], owner)
        case ["tuple", *items]:
            return types.BaseTuple.from_types([_decoded(each, bundles) for each in items])
    return bundles[description] if description in bundles else getattr(types, description)
