"""Hashes what gives an object its shape and place.

It reads the stored data and evaluates nothing, so it is safe while drawing. An animated value
counts by its keys, so the current frame does not matter.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Mesh, PropertyGroup

from ..access.animation import animated_paths, curves_in, curves_of
from ..access.arrays import column
from ..access.tag import PARENT_INVERSE, baked_tracks, rest_of
from ..compat import loose_modifier_inputs

_OBJECT = (
    *("location", "rotation_mode", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"),
    *("scale", "delta_location", "delta_rotation_euler", "delta_rotation_quaternion"),
    *("delta_scale", "parent", "parent_type", "matrix_parent_inverse", "data", "constraints"),
    *("instance_type", "instance_collection", "modifiers"),
)
_CURVE = (
    *("splines", "dimensions", "fill_mode", "extrude", "offset", "resolution_u"),
    *("bevel_depth", "bevel_object", "body", "size"),
    *("use_path", "use_path_follow", "path_duration", "eval_time"),
)
_LATTICE = ("use_outside", *(f"interpolation_type_{axis}" for axis in "uvw"))
_NOT_OF_THE_PATTERN = {"animation_data", "image_user", "use_preview_alpha"}
_POSE_BONE = (*_OBJECT[:6], "constraints")
_FIELD = (
    *("type", "strength", "falloff_type", "falloff_power"),
    *("use_min_distance", "distance_min", "use_max_distance", "distance_max"),
)
_SCATTER = (
    *("type", "count", "emit_from", "distribution", "hair_length", "particle_size", "size_random"),
    *("render_type", "instance_object", "instance_collection", "display_percentage"),
    *("use_rotations", "rotation_mode", "phase_factor", "phase_factor_random"),
)
_STRIP = (
    *("frame_start", "frame_end", "action_frame_start", "action_frame_end", "repeat", "scale"),
    *("blend_type", "blend_in", "blend_out", "extrapolation", "use_reverse", "mute"),
)
_COSMETIC = {"rna_type", "name", "active", "is_active", "use_pin_to_last", "persistent_uid"}
_COSMETIC_PREFIXES = ("select", "show_expanded", "open_", "bake", "panel", "node_warnings", "is_")
# The last property that each group had in the first release.
_LAST_OF_FORMAT_1 = {
    *("Settings.last_bake", "Population.variety", "Placement.team_material", "Goal.then"),
    *("Mind.facts", "Rule.repeat", "Formation.rank_spacing", "Flock.catches"),
    *("Cue.origin", "Planning.warp", "Move.then_skateboard", "Routing.iterations"),
    *("Ragdoll.down_time", "Object.known", "Vehicle.suspension", "Wheel.driven"),
    *("Physics.side_slip", "Audience.active_cue", "Section.share", "Trajectories.on_ground"),
    *("KeepOut.subject", "Variety.materials", "Outfit.chance", "Gesture.weight"),
    *("MaterialVariety.options", "MaterialOption.weight", "Instances.render", "Edit.goals"),
}
_DEPTH = 4  # of settings within settings; it also ends their loops


def hash_of(values: Iterable[Any]) -> str:
    digest = hashlib.blake2b(digest_size=16)
    for value in values:
        digest.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
        digest.update(b"\0")
    return digest.hexdigest()


def hashed_properties(settings: PropertyGroup) -> Iterator[Any]:
    """Yield a group's properties, without the newer ones that are at their defaults.

    So a bake does not go out of date only because a later release has more settings.
    """
    group, is_newer = type(settings).__name__.removeprefix("Crowd"), False
    prop: Any
    for prop in settings.bl_rna.properties:
        if is_newer and prop.type == "ENUM" and (prop.is_enum_flag or not prop.enum_items):
            continue  # it only shows panels, or it picks a row that counts by what it holds
        if not is_newer or getattr(settings, prop.identifier) != getattr(prop, "default", None):
            yield prop
        is_newer |= f"{group}.{prop.identifier}" in _LAST_OF_FORMAT_1


def setting_facts(settings: PropertyGroup) -> Iterator[Any]:
    """Yield every setting of a group for hashing. A data-block counts by its name."""
    for prop in hashed_properties(settings):
        name, value = prop.identifier, getattr(settings, prop.identifier)
        if name == "rna_type" or name.startswith("active_"):
            continue
        if prop.type == "COLLECTION":
            yield [list(setting_facts(row)) for row in value]
        elif prop.type == "POINTER":
            yield value and value.name_full, tuple(getattr(value, "frame_range", ()))
            yield sorted(obj.name_full for obj in getattr(value, "all_objects", ()))
        else:
            yield value[:] if getattr(prop, "is_array", False) else value


class Digests:
    """Hashes data-blocks, and reads a mesh or a rig that many objects share only once."""

    def __init__(self) -> None:
        self._known: dict[Any, str] = {}
        self._open: list[Any] = []
        self._rings = 0

    def of(self, block: Any) -> str:
        """Return the hash of a data-block and all that it depends on."""
        if block is None or block in self._open:  # objects may refer to each other in a ring
            self._rings += block is not None and block != self._open[-1]
            return ""
        if block in self._known:
            return self._known[block]
        rings = self._rings
        self._open.append(block)
        digest = hash_of(self._block(block))
        self._open.pop()
        if self._rings == rings:  # the hash of a ring depends on where it was entered
            self._known[block] = digest
        return digest

    def _block(self, block: Any) -> Iterator[Any]:
        """Yield the values of a data-block that affect shape or place, for hashing."""
        animated = animated_paths(block)
        yield from self._animation(block)
        if isinstance(block, bpy.types.Object):
            rest = rest_of(block)
            if PARENT_INVERSE in rest:  # it is hashed row by row
                rest[PARENT_INVERSE] = np.reshape(rest[PARENT_INVERSE], (4, 4)).T.ravel().tolist()
            for name in _OBJECT:
                yield from rest[name] if name in rest else self._settings(block, (name,), animated)
            for bone in block.pose.bones if block.pose else ():
                yield from self._settings(bone, _POSE_BONE, animated)
            if block.field and block.field.type != "NONE":
                yield from self._settings(block.field, _FIELD, animated)
            for modifier in block.modifiers:
                for name, value in sorted(loose_modifier_inputs(modifier).items()):
                    if f'{modifier.path_from_id()}["{name}"]' not in animated:
                        yield from self._value(value, animated, 0)
        elif isinstance(block, bpy.types.Mesh):
            yield from _mesh(block)
            yield self.of(block.shape_keys)
        elif isinstance(block, bpy.types.Key):
            for shape in block.key_blocks:
                yield from self._settings(shape, ("value", "mute"), animated)
                yield column(shape.data, "co", np.float32, 3)
        elif isinstance(block, bpy.types.Lattice):
            yield from self._settings(block, _LATTICE, animated)
            yield column(block.points, "co_deform", np.float32, 3)
            yield self.of(block.shape_keys)
        elif isinstance(block, bpy.types.Texture):
            common = set(bpy.types.ID.bl_rna.properties.keys()) | _NOT_OF_THE_PATTERN
            own = [name for name in _setting_names(block) if name not in common]
            yield from self._settings(block, own, animated)
        elif isinstance(block, bpy.types.Curve):
            yield from self._settings(block, _CURVE, animated)
        elif isinstance(block, bpy.types.Collection):
            yield block.instance_offset[:], sorted(map(self.of, block.all_objects))
        elif isinstance(block, bpy.types.ParticleSettings):
            yield from self._settings(block, _SCATTER, animated)
        elif isinstance(block, bpy.types.NodeTree):
            yield from self._nodes(block, animated)
        elif isinstance(block, bpy.types.Action):
            yield block.frame_range[:]
            for curve in curves_in(block):
                yield curve.data_path
                yield from self._keys(curve)

    def _keys(self, curve: Any) -> Iterator[Any]:
        """Yield an F-curve's keyframes and settings, for hashing."""
        keys = curve.keyframe_points
        yield curve.array_index, curve.mute, curve.extrapolation
        yield from (
            column(keys, part, np.float32, 2) for part in ("co", "handle_left", "handle_right")
        )
        yield column(keys, "interpolation", np.int32)
        yield from self._value(curve.modifiers, set(), _DEPTH)

    def _animation(self, block: ID) -> Iterator[Any]:
        """Yield a data-block's curves, drivers and NLA strips, for hashing."""
        for curve in curves_of(block):
            yield from self._keys(curve)
            if curve.driver:
                yield curve.driver.type, curve.driver.expression
                for variable in curve.driver.variables:
                    yield from (fact for end in variable.targets for fact in self._input(end))
        animation = getattr(block, "animation_data", None)
        for track in animation.nla_tracks if animation else ():
            if track in baked_tracks(block):
                continue
            yield track.mute
            for strip in track.strips:
                yield from self._settings(strip, _STRIP, set())

    def _input(self, target: Any) -> Iterator[Any]:
        """Yield what a driver's target reads, for hashing.

        Only a custom property is not in its owner's hash already.
        """
        path = target.data_path
        yield self.of(target.id), path, target.transform_type, target.transform_space
        if target.id and path.endswith('"]') and path not in animated_paths(target.id):
            with suppress(ValueError):
                yield from self._value(target.id.path_resolve(path), set(), 0)

    def _nodes(self, tree: Any, animated: set[str]) -> Iterator[Any]:
        """Yield a node tree's nodes, values and links, for hashing."""
        common = set(bpy.types.Node.bl_rna.properties.keys())
        # Selecting a node reorders the list.
        for node in sorted(tree.nodes, key=lambda node: node.name):
            own = [name for name in _setting_names(node) if name not in common]
            yield node.bl_idname, node.mute
            yield from self._settings(node, own, animated, depth=1)
            for socket in (*node.inputs, *node.outputs):
                yield from self._settings(socket, ("default_value",), animated)
        yield sorted(
            (link.from_socket.path_from_id(), link.to_socket.path_from_id(), link.is_muted)
            for link in tree.links
        )

    def _settings(
        self, owner: Any, names: Iterable[str], animated: set[str], depth: int = _DEPTH
    ) -> Iterator[Any]:
        """Yield the values of the named settings that are not animated, for hashing."""
        for name in names:
            if hasattr(owner, name) and not (animated and _path(owner, name) in animated):
                yield from self._value(getattr(owner, name), animated, depth)

    def _value(self, value: Any, animated: set[str], depth: int) -> Iterator[Any]:
        """Yield a value as plain data for hashing, going into lists, structs and data-blocks."""
        if isinstance(value, bpy.types.ID):
            yield self.of(value)
        elif isinstance(value, bpy.types.bpy_struct):
            if depth > 0:
                yield from self._settings(value, _setting_names(value), animated, depth - 1)
        elif isinstance(value, bool):
            yield int(value)  # as Blender 4.5 turns some into on loading
        elif isinstance(value, set):
            yield sorted(value)
        elif isinstance(value, str) or not hasattr(value, "__len__"):
            yield value
        else:
            for item in value:
                yield from self._value(item, animated, depth)


def _setting_names(owner: Any) -> list[str]:
    """Return the names of a struct's settings, without cosmetic ones and file paths."""
    return [
        setting.identifier
        for setting in owner.bl_rna.properties
        if (not setting.is_readonly or setting.type in {"POINTER", "COLLECTION"})
        and setting.subtype not in {"FILE_PATH", "DIR_PATH"}  # saving elsewhere rewrites them
        and setting.identifier not in _COSMETIC
        and not setting.identifier.startswith(_COSMETIC_PREFIXES)
    ]


def _path(owner: Any, name: str) -> str:
    """Return the data path of a setting, or an empty text if it has none."""
    if isinstance(owner, bpy.types.FieldSettings):
        return f"field.{name}"
    try:
        return owner.path_from_id(name)
    except ValueError:  # what has no path cannot be animated
        return ""


def _mesh(mesh: Mesh) -> Iterator[np.ndarray]:
    """Yield a mesh's vertex positions and face corners, for hashing."""
    yield column(mesh.vertices, "co", np.float32, 3)
    yield column(mesh.loops, "vertex_index", np.int32)
