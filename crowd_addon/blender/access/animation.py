"""Finds what could change an object over time, without evaluating anything.

The answers err on the side of yes. Sampling then shows what does move.
"""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, Object, bpy_struct

from ..compat import loose_modifier_inputs
from .tag import baked_tracks

_TIMED_MODIFIERS = {"BUILD", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "WAVE"}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput", "GeometryNodeBake"}
_TIMED_CONSTRAINTS = {"TRANSFORM_CACHE", "FOLLOW_TRACK", "OBJECT_SOLVER", "ACTION"}
_SCENE_FRAME = ("frame_current", "frame_float")
_PLACING = ("location", "rotation_", "scale", "delta_", "constraints[", "hide_")


def curves_of(block: ID) -> Iterator[Any]:
    """Yield a data-block's drivers, and the F-curves of its action and its NLA strips."""
    for curves in curve_lists_of(block):
        yield from curves


def curves_in(action: Any) -> list[Any]:
    """Return the F-curves of all of an action's slots."""
    return [curve for bag in channelbags_in(action) for curve in bag.fcurves]


def channelbags_in(action: Any) -> list[Any]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def curve_lists_of(block: ID) -> Iterator[Any]:
    """Yield a data-block's collections of F-curves: its drivers, and each action's.

    A track with which the bake opens a door is no animation of the user's.
    """
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return
    yield animation.drivers
    tracks = (x for x in animation.nla_tracks if x not in baked_tracks(block))
    strips = [strip for track in tracks for strip in track.strips]
    for strip in strips:  # the list grows by what meta strips hold
        strips.extend(strip.strips)
    for player in (animation, *strips):
        if player.action and player.action_slot:
            for layer in player.action.layers:
                for strip in layer.strips:
                    if channels := strip.channelbag(player.action_slot):
                        yield channels.fcurves


def animated_paths(block: ID) -> set[str]:
    return {curve.data_path for curve in curves_of(block) if not curve.mute}


def may_change(member: Object) -> bool:
    """Tell whether an object may change in place, shape or visibility."""
    seen, waiting = {member}, [member]
    while waiting:
        block = waiting.pop()
        if _is_timed(block):
            return True
        found = set(_sources(block)) - seen
        seen |= found
        waiting += found
    return False


def may_deform(member: Object) -> bool:
    """Tell whether an object's matrix alone might not tell where its faces are."""
    if any(not path.startswith(_PLACING) for path in animated_paths(member)):
        return True
    if any(map(_runs_by_itself, member.modifiers)):
        return True
    sources = list(_shapers(member))
    # A still object, such as a guide curve, bends one that moves past it.
    guided = any(isinstance(source, Object) for source in sources)
    return (guided and may_change(member)) or any(map(may_change, sources))


def reads_scene_frame(member: Object | None) -> bool:
    """Tell whether an object or a parent is driven by one scene's own frame number."""
    if member is None:
        return False
    drivers = [curve.driver for curve in curves_of(member) if curve.driver and not curve.mute]
    return reads_scene_frame(member.parent) or any(
        isinstance(target.id, bpy.types.Scene) and target.data_path.startswith(_SCENE_FRAME)
        for driver in drivers
        for variable in driver.variables
        for target in variable.targets
    )


def _is_timed(block: ID) -> bool:
    """Tell whether a data-block changes over time by itself, apart from what it depends on."""
    if animated_paths(block):
        return True
    if isinstance(block, bpy.types.NodeTree):
        return any(node.bl_idname in _TIMED_NODES for node in block.nodes)
    return isinstance(block, Object) and (
        any(map(_runs_by_itself, block.modifiers))
        or any(constraint.type in _TIMED_CONSTRAINTS for constraint in _constraints(block))
    )


def _runs_by_itself(modifier: Any) -> bool:
    """Tell whether a modifier changes over time without any keys."""
    if modifier.type == "PARTICLE_SYSTEM":  # hair scatters trees and rocks, which stay put
        system = modifier.particle_system
        return system.settings.type != "HAIR" or system.use_hair_dynamics
    return modifier.type in _TIMED_MODIFIERS


def _sources(block: ID) -> Iterator[Any]:
    """Yield the data-blocks that a data-block's place or shape directly depends on."""
    if isinstance(block, Object):
        yield from _shapers(block)
        yield from filter(None, [block.parent])
        for constraint in _constraints(block):
            for holder in (constraint, *getattr(constraint, "targets", ())):
                yield from _pointers(holder)
    elif isinstance(block, bpy.types.Collection):
        yield from block.all_objects
    elif isinstance(block, bpy.types.ParticleSettings):
        yield from filter(None, (block.instance_object, block.instance_collection))
    elif isinstance(block, bpy.types.NodeTree):
        for node in block.nodes:
            values = [getattr(socket, "default_value", None) for socket in node.inputs]
            yield from filter(_can_shape, [getattr(node, "node_tree", None), *values])
    else:
        yield from filter(None, [getattr(block, "shape_keys", None)])


def _shapers(member: Object) -> Iterator[Any]:
    """Yield the data-blocks that an object's shape directly depends on."""
    yield from filter(None, (member.data, member.instance_collection))
    if member.parent and member.parent_type in {"ARMATURE", "LATTICE"}:
        yield member.parent
    if member.instance_type in {"VERTS", "FACES"}:
        yield from member.children
    yield from (system.settings for system in member.particle_systems)
    for modifier in member.modifiers:
        yield from _pointers(modifier)
        yield from filter(_can_shape, loose_modifier_inputs(modifier).values())


def _constraints(member: Object) -> Iterator[Any]:
    """Yield the constraints of an object and of its bones."""
    for holder in (member, *(member.pose.bones if member.pose else ())):
        yield from holder.constraints


def _pointers(holder: bpy_struct, depth: int = 3) -> Iterator[Any]:
    """Yield what a struct points to, at any depth.

    From 5.2 on, the inputs of Geometry Nodes are three levels down in the modifier.
    """
    for setting in holder.bl_rna.properties:
        if setting.type == "POINTER" and setting.identifier != "rna_type":
            value = getattr(holder, setting.identifier)
            if _can_shape(value):
                yield value
            elif depth and value is not None and not isinstance(value, bpy.types.ID):
                yield from _pointers(value, depth - 1)


def _can_shape(value: object) -> bool:
    """Tell whether a value is an object, a collection or a node tree."""
    return isinstance(value, Object | bpy.types.Collection | bpy.types.NodeTree)
