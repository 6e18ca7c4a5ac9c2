"""Hashes all that data-blocks store, to tell within a session whether any of it has changed.

Nothing is evaluated. A pose that an action plays counts by its keys, so the current frame does not
matter for it. Unlike a fingerprint, such a hash is never saved, and there is none where something
cannot be read.
"""

import ctypes
import hashlib
import marshal
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import ID

from .animation import channelbags_in, curves_in
from .arrays import column
from .keying import channelbag_of, new_action

_FEW = 8  # items, up to which a list of numbers is read item by item
_OF_ANY_BLOCK = {
    *("rna_type", "original", "preview", "asset_data", "override_library", "library"),
    *("library_weak_reference", "tag", "use_extra_user", "is_runtime_data"),
}
_SELECTION = ("select", "active", "show_expanded")
# What follows from the rest, or from the current frame, or only leads back to it.
_DERIVED = {
    "Object": {"matrix_world", "matrix_local", "matrix_basis", "dimensions", "motion_path"},
    "Pose": {"animation_visualization"},
    "PoseBone": {"matrix", "matrix_basis", "bone", "parent", "child", "motion_path"},
    "Bone": {"children", "collections"},
    "BoneCollection": {"bones", "children", "parent"},
    "Armature": {"edit_bones", "collections"},
    "Collection": {"all_objects"},
    "NlaStrip": {"strip_time", "frame_start_ui", "frame_end_ui"},
    "NodesModifier": {"node_warnings"},
    "Node": {"internal_links", "dimensions"},
    "NodeSocket": {"node"},
    "NodeLink": {"from_node", "to_node"},
    "Material": {"texture_paint_images", "texture_paint_slots"},
    "ShapeKey": {"points"},
    "Curves": {"curves", "points", "position_data", "normals", "color_attributes"},
    "Mesh": {
        *("vertices", "edges", "loops", "polygons", "loop_triangles", "loop_triangle_polygons"),
        *("vertex_normals", "polygon_normals", "corner_normals", "uv_layers", "vertex_colors"),
        *("color_attributes", "uv_layer_clone", "uv_layer_stencil"),
        *("texspace_location", "texspace_size"),
    },
}
_RARELY_USED = frozenset(
    (
        "pose",
        "vertex_groups",
        "display",
        "lineart",
        "animation_visualization",
        "image_user",
        "cycles",
    )
)
_READ_ONLY = {"Bone": {"matrix_local", "length", "use_connect"}}  # outside of Edit Mode
_OF_CURVE = attrgetter("array_index", "mute", "extrapolation")
_KINDS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_}
_TRANSFORMS = {"location": 3, "rotation_euler": 3, "rotation_quaternion": 4, "scale": 3}
_WITH_OWN_DATA = {
    *("MULTIRES", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "MESH_DEFORM", "SURFACE_DEFORM"),
    "LAPLACIANDEFORM",
}
_OPAQUE = bpy.types.Scene, bpy.types.Image, bpy.types.Text, bpy.types.WindowManager


class _Layout(NamedTuple):
    """Lists the properties to read of one type of struct."""

    plain: Callable[[Any], Any]
    arrays: list[str]
    pointers: list[str]
    lists: list[str]


class _Read(NamedTuple):
    """Holds what was read of one data-block."""

    state: bytes
    others: set[ID]  # that it refers to


class States:
    """Hashes data-blocks, each once. It must not outlive a change to any of them."""

    def __init__(self) -> None:
        self._known: dict[int, _Read] = {}

    def of(self, block: ID) -> bytes:
        """Return the hash of a data-block, in which those that it refers to count by identity."""
        return self._read(block).state

    def of_all(self, blocks: Iterable[ID]) -> bytes | None:
        """Return the hash of data-blocks, and of all that they refer to however indirectly.

        It is None if any of them depends on what cannot be read.
        """
        found = list(seen := set(blocks))
        for block in found:  # grows as it is read
            if _is_unreadable(block, self._read(block).others):
                return None
            found += (more := self._read(block).others - seen)
            seen |= more
        return _hashed(sorted((block.session_uid, self.of(block)) for block in found))

    def of_settings(self, settings: Any) -> bytes:
        """Return the hash of a group of settings, in which data-blocks count by identity."""
        reader = _Reader(frozenset())
        reader.add(settings)
        return _hashed(reader.values)

    def referred_to_by(self, settings: Any) -> set[ID]:
        """Return the data-blocks that a group of settings points to."""
        reader = _Reader(frozenset())
        reader.add(settings)
        return reader.others

    def _read(self, block: Any) -> _Read:
        if (uid := block.session_uid) not in self._known:
            if isinstance(block, bpy.types.Action):
                read = _read_action(block)
                self._known[uid] = read._replace(state=_hashed([block.name, read.state]))
            elif isinstance(block, _OPAQUE):
                self._known[uid] = _Read(b"", set())
            else:
                reader = _Reader(self._animated(block))
                reader.add(block)
                if isinstance(block, bpy.types.Mesh):
                    reader.values += _faces_and_weights(block)
                self._known[uid] = _Read(_hashed(reader.values), reader.others)
        return self._known[uid]

    def _animated(self, block: Any) -> frozenset[str]:
        """Return the paths of the bone channels that a data-block's action plays in full."""
        animation = getattr(block, "animation_data", None)
        if not (animation and animation.action and animation.action_slot):
            return frozenset()
        curves = curves_in(animation.action) if len(animation.action.slots) == 1 else []
        counts = Counter(
            x.data_path for x in curves if x.data_path.startswith("pose.") and _plays(x)
        )
        return frozenset(x for x, count in counts.items() if count == _TRANSFORMS.get(_name_in(x)))


def state_of_objects(objects: Iterable[Any]) -> bytes:
    """Return a hash of the objects of a bake, without their poses and the data that they use."""
    values = []
    for obj in objects:
        action = obj.animation_data and obj.animation_data.action
        keyed = {(x.data_path, x.array_index) for x in (curves_in(action) if action else ())}
        reader = _Reader(paths := frozenset(path for path, _ in keyed), _RARELY_USED)
        reader.add(obj)
        values.append(reader.values)
        for path in sorted(paths & _TRANSFORMS.keys()):
            values += [x for at, x in enumerate(getattr(obj, path)) if (path, at) not in keyed]
    return _hashed(values)


def state_of_action(action: ID) -> bytes:
    """Return the hash of an action's curves and settings, without its name."""
    return _read_action(action).state


class _Reader:
    """Collects the values of one data-block's structs."""

    def __init__(self, animated: frozenset[str], unread: frozenset[str] = frozenset()) -> None:
        self.values: list[Any] = []
        self.others: set[ID] = set()
        self._animated, self._by_owner, self._unread = animated, _by_owner(animated), unread
        self._seen: dict[tuple[type, int], int] = {}

    def add(self, owner: Any) -> None:
        """Add a struct's values, and those of the structs in it."""
        kind: Any = type(owner)
        values = self.values
        if (place := (kind, owner.as_pointer())) in self._seen:
            values.append(self._seen[place])
            return
        self._seen[place], path = len(values), self._path_of(owner)
        skipped = self._by_owner.get(path)
        if kind is bpy.types.NlaStrip and owner.use_animated_influence:
            skipped = frozenset(["influence"])
        layout = _layout_of(kind, skipped, self._unread)
        values.append(layout.plain(owner))
        for name in layout.arrays:
            array = getattr(owner, name)[:]
            values.append([row[:] for row in array] if array and _is_row(array[0]) else array)
        for name in layout.pointers:
            self._add_any(getattr(owner, name))
        for name in layout.lists:
            self._add_list(getattr(owner, name))
        if kind is bpy.types.FCurve:
            values.append(_keys_of(owner))
        elif isinstance(owner, ID | bpy.types.PoseBone | bpy.types.Bone | bpy.types.NodesModifier):
            self._add_custom(owner, path)

    def _path_of(self, owner: Any) -> str | None:
        """Return a struct's data path, unless no property of such a struct is animated."""
        if isinstance(owner, ID):
            return ""
        if (
            not self._unread
            and self._animated
            and not isinstance(owner, bpy.types.FCurve | bpy.types.NlaStrip)
        ):
            try:
                return str(owner.path_from_id())
            except ValueError:  # what has no path cannot be animated
                pass
        return None

    def _add_any(self, value: Any) -> None:
        if value is None:
            self.values.append(None)
        elif not isinstance(value, ID):
            self.add(value)
        elif value.is_embedded_data:  # such as a material's node tree, with its own animation
            inner = _Reader(frozenset())
            inner.add(value)
            self.values.append(inner.values)
            self.others |= inner.others
        else:
            self.values.append(value.session_uid)
            self.others.add(value)

    def _add_list(self, items: Any) -> None:
        self.values.append(count := len(items))
        if count > _FEW and (numbers := _numbers_of(items[0].__class__)):
            self.values += [zlib.crc32(column(items, *each).data) for each in numbers]
        elif count:
            for item in items:
                self._add_any(item)

    def _add_custom(self, owner: Any, path: str | None) -> None:
        try:
            properties = owner.items()
        except TypeError:  # a modifier has none since Blender 5
            return
        for name, value in properties:
            if not self._animated or f'{path}["{name}"]' not in self._animated:
                self.values += name, self._plain(value)

    def _plain(self, value: Any) -> Any:
        """Return a custom property's value as plain data."""
        if isinstance(value, ID):
            self.others.add(value)
            return value.session_uid
        if hasattr(value, "to_dict"):
            return [(name, self._plain(each)) for name, each in value.items()]
        if isinstance(value, list) or hasattr(value, "to_list"):
            return [self._plain(each) for each in value]
        return value


def _is_row(value: Any) -> bool:
    return not isinstance(value, int | float)


def _hashed(values: list[Any]) -> bytes:
    return hashlib.sha256(marshal.dumps(values, 2)).digest()  # 2: equal values give equal bytes


@lru_cache(maxsize=256)
def _by_owner(paths: frozenset[str]) -> Mapping[str | None, frozenset[str]]:
    """Sort the names of animated properties by the paths of the structs that have them."""
    names = defaultdict(set)
    for owner, _, name in (path.rpartition(".") for path in paths):
        names[owner].add(name)
    return {owner: frozenset(own) for owner, own in names.items()}


def _properties_of(kind: Any) -> list[Any]:
    """Return the properties in which a type of struct stores something."""
    bases = [base.__name__ for base in kind.__mro__]
    skipped = _OF_ANY_BLOCK.union(*(_DERIVED.get(base, ()) for base in bases))
    stored = set[str]().union(*(_READ_ONLY.get(base, ()) for base in bases))
    return [
        each
        for each in kind.bl_rna.properties
        if (not each.is_readonly or each.identifier in stored or hasattr(each, "fixed_type"))
        and each.identifier not in skipped
        and not getattr(each, "is_deprecated", False)  # since Blender 5, which warns of those
        and not each.identifier.startswith(_SELECTION)
        and (each.identifier not in ("keyframe_points", "group") or kind is not bpy.types.FCurve)
    ]


@cache
def _layout_of(kind: type, animated: frozenset[str] | None, unread: frozenset[str]) -> _Layout:
    names = defaultdict(list)
    for each in _properties_of(kind):
        if each.identifier not in unread.union(animated or ()):
            names["ARRAY" if getattr(each, "is_array", False) else each.type].append(
                each.identifier
            )
    nested = [names.pop(name, []) for name in ("ARRAY", "POINTER", "COLLECTION")]
    plain = [name for own in names.values() for name in own]
    return _Layout(attrgetter(*plain) if plain else lambda _: None, *nested)


@cache
def _numbers_of(kind: type) -> list[tuple[str, Any, int]]:
    """Return the columns of a type of item that holds nothing but numbers, such as a point."""
    properties = _properties_of(kind)
    if issubclass(kind, ID) or any(each.type not in _KINDS for each in properties):
        return []
    return [(x.identifier, _KINDS[x.type], max(x.array_length, 1)) for x in properties]


def _faces_and_weights(mesh: Any) -> list[Any]:
    """Return what a mesh stores besides its attributes."""
    weights = [(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups]
    return [zlib.crc32(column(mesh.polygons, "loop_start", np.int32).data), weights]


def _read_action(action: Any) -> _Read:
    values = [action.use_frame_range, action.frame_start, action.frame_end]
    values += action.use_cyclic, action.use_fake_user, [slot.identifier for slot in action.slots]
    reader = _Reader(frozenset())
    reader._add_custom(action, "")
    for bag in channelbags_in(action):
        values.append([group.mute for group in bag.groups])
        for curve in bag.fcurves:
            values += curve.data_path, _OF_CURVE(curve), _keys_of(curve)
            if curve.modifiers:
                reader._add_list(curve.modifiers)
    return _Read(_hashed([values, reader.values]), reader.others)


def _name_in(path: str) -> str:
    return path.rpartition(".")[2]


def _plays(curve: Any) -> bool:
    return bool(len(curve.keyframe_points)) and not (
        curve.mute or (curve.group and curve.group.mute)
    )


def _is_unreadable(block: Any, others: set[ID]) -> bool:
    """Tell whether a shape may follow from a scene, Edit Mode, pixels or a modifier's own data."""
    if isinstance(block, bpy.types.Texture | bpy.types.GeometryNodeTree):
        return any(isinstance(each, bpy.types.Image) for each in others)
    if isinstance(block, bpy.types.Object):
        has_image = any(isinstance(each, bpy.types.Image) for each in others)
        return has_image or any(each.type in _WITH_OWN_DATA for each in block.modifiers)
    return isinstance(block, bpy.types.Scene) or getattr(block, "is_editmode", False)


def _keys_of(curve: Any) -> int:
    """Return a checksum of a curve's keys, with their handles and interpolation.

    They are one array in memory. Reading that takes a fifth of the time that their frames alone do.
    """
    keys = curve.keyframe_points
    if not (count := len(keys)):
        return 0
    return hash(ctypes.string_at(keys[0].as_pointer(), count * _key_size()))


@cache
def _key_size() -> int:
    """Return the bytes from one key to the next."""
    action = new_action("Crowd Draft")
    try:
        keys = channelbag_of(action).fcurves.new("location").keyframe_points
        keys.add(2)
        return keys[1].as_pointer() - keys[0].as_pointer()
    finally:
        bpy.data.actions.remove(action)
