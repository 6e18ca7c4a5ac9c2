"""Renumbers a shot: its range, the crowd's settings, the bake, and the scene's animation."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Mesh, NodeTree, Object, PropertyGroup, Scene

from ...core.errors import CrowdError
from ..access.animation import curves_in
from ..access.attributes import read_column
from ..access.retiming import shift_curves, shift_range, shift_strips, strips_in
from ..access.tag import TAG, baked_tracks, is_baked
from ..bake.arrows import ARROWS
from ..extract.fingerprint import edit_signatures, parts_in, scene_fingerprint
from ..last_bake.inventory import inventory_of
from ..last_bake.ownership import protected_rigs
from ..last_bake.sharing import check_not_lent, copies_of
from ..properties.options import LAST_FRAME
from ..properties.settings import check_version, settings_of
from ..session import staleness
from ..session.store import store

_FOLLOWING = {"CYCLES", "NOISE", "STEPPED"}  # modifiers of F-curves that move with the keys
_SCENE_TIME = "GeometryNodeInputSceneTime"


def shift_shot(scene: Scene, frames: int, animation: bool = True) -> list[str]:
    """Move a shot by so many frames, and return the names of what is animated and stayed behind.

    Without `animation`, the user's markers and keys stay, but for keys on the crowd's settings.
    """
    keyed = _checked(scene, frames)
    last = settings_of(scene).last_bake
    before, edits = parts_in(scene_fingerprint(scene)), edit_signatures(scene)
    is_exact = _shift_settings(scene, keyed)
    stayed = _shift_animation(scene, keyed, animation)
    _shift_players(scene, keyed)
    for marker in scene.timeline_markers if animation else ():
        marker.frame += frames
    stayed += [x.name for x in scene.timeline_markers if not animation]
    shift_range(scene, frames)
    if scene.use_preview_range:
        shift_range(scene, frames, "frame_preview_start", "frame_preview_end")
    scene.frame_set(scene.frame_current + frames)
    if last.fingerprint and is_exact and not stayed:  # what was up to date still is
        parts = zip(
            parts_in(last.fingerprint), before, parts_in(scene_fingerprint(scene)), strict=True
        )
        last.fingerprint = ":".join(new if own == old else own for own, old, new in parts)
        now = edit_signatures(scene)

        def renewed(signatures: dict[int, str]) -> dict[int, str]:
            return {x: now[x] if edits.get(x) == own else own for x, own in signatures.items()}

        staleness.remember_signatures(last, renewed(staleness.applied_signatures(last)))
        for row in last.spans:
            row.signatures = staleness.text_of_hashes(renewed(staleness.hashes_in(row.signatures)))
    store.written = store.untouched = None
    staleness.forget()
    return stayed


def is_frame(setting: Any) -> bool:
    """Tell whether a property is a frame of the timeline, which has the word in its name."""
    return setting.type in ("INT", "FLOAT") and "frame" in setting.identifier.split("_")


def _checked(scene: Scene, frames: int) -> int:
    """Refuse a shift that cannot be made, and return the frames by which keys move."""
    check_version(settings_of(scene))
    check_not_lent(scene)
    if copies_of(scene):
        raise CrowdError(
            "Another scene shares this bake, and would be shifted too. Bake again first"
        )
    start, end = scene.frame_start + frames, scene.frame_end + frames
    if start < 0 or end > LAST_FRAME:
        raise CrowdError(
            f"The shot would run from frame {start} to {end}, and Blender renders only 0 to "
            f"{LAST_FRAME}. Shift it by less"
        )
    keyed, rest = divmod(frames * scene.render.frame_map_old, scene.render.frame_map_new)
    if rest:
        raise CrowdError(
            f"With Time Stretching, {frames} frames are no whole number of keys. Shift by a "
            f"multiple of {scene.render.frame_map_new}"
        )
    return keyed


def _groups_in(group: Any) -> Iterator[Any]:
    """Yield a group of settings, and all groups and rows within it."""
    yield group
    for setting in group.bl_rna.properties:
        if setting.type in ("POINTER", "COLLECTION") and setting.identifier != "rna_type":
            value = getattr(group, setting.identifier)
            for each in value if setting.type == "COLLECTION" else [value]:
                yield from _groups_in(each) if isinstance(each, PropertyGroup) else ()


def _shift_settings(scene: Scene, frames: int) -> bool:
    """Move every frame in the crowd's settings. Tell whether all could move so far."""
    is_exact = True
    for group in _groups_in(settings_of(scene)):
        for setting in filter(is_frame, group.bl_rna.properties):
            value, has_unset = getattr(group, setting.identifier), setting.hard_min == 0
            if value or not has_unset:
                moved = min(max(value + frames, setting.hard_min + has_unset), setting.hard_max)
                is_exact &= moved == value + frames or value == setting.default
                setattr(group, setting.identifier, moved)
    return is_exact


def _shift_animation(scene: Scene, frames: int, users_too: bool) -> list[str]:
    """Move the bake's keys and strips, and maybe the user's. Return the names of what stayed."""
    inventory, stayed = inventory_of(scene), set[str]()
    kept = [x for rig in protected_rigs(scene).values() for x in (rig, *rig.children_recursive)]
    own: set[Any] = {*inventory.objects, *inventory.data, *kept}
    own |= {getattr(each, "data", None) for each in kept}
    own |= {getattr(each, "shape_keys", None) for each in own}
    actions, strips = set[Action](), list[Any]()
    for block in _animated(scene, own):
        animation, is_own = block.animation_data, block in own
        may_move = block.is_editable and (is_own or users_too)
        for track in animation.nla_tracks:
            if may_move or track in baked_tracks(block):
                strips += strips_in(track)
            elif track.strips:
                stayed.add(block.name)
        if (action := animation.action) is not None:
            is_asked = users_too or is_baked(action) or block in kept
            curves = curves_in(action) if not (is_own or is_baked(action)) else []
            if action.is_editable and is_asked:
                actions.add(action)
            elif block == scene and action.is_editable:
                settings = [x for x in curves if x.data_path.startswith("crowd.")]
                shift_curves(settings, frames)
                stayed |= {block.name} if len(settings) < len(curves) else set()
            elif curves:
                stayed.add(block.name)
            if any(x.type not in _FOLLOWING for curve in curves for x in curve.modifiers):
                stayed.add(block.name)
        if not is_own and any("frame" in x.driver.expression for x in animation.drivers):
            stayed.add(block.name)
    for action in actions:
        shift_curves(curves_in(action), frames)
        if action.use_frame_range:
            shift_range(action, frames)
        action.update_tag()
    shift_strips(strips, frames, actions)
    return sorted(stayed)


def _animated(scene: Scene, own: set[Any]) -> Iterator[Any]:
    """Yield the data-blocks with animation that a scene uses, but for characters and other bakes.

    The actions of characters are clips, which have no place on the timeline.
    """
    uses: dict[ID, list[ID]] = defaultdict(list)
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses[user].append(block)
    people = settings_of(scene).populations
    rigs = {x for each in people for row in each.characters for x in (row.rig, row.mount) if x}
    seen: set[ID] = {scene, *rigs, *(part for rig in rigs for part in rig.children_recursive)}
    waiting: list[Any] = [scene]
    while waiting:
        block = waiting.pop()
        if isinstance(block, Object) and is_baked(block) and block not in own:
            continue
        tree = getattr(block, "node_tree", None)
        for each in (block, *[tree] * bool(tree and tree.is_embedded_data)):
            if getattr(each, "animation_data", None):
                yield each
        more = {x for x in uses[block] if x not in seen and not isinstance(x, Scene)}
        seen |= more
        waiting += more


def _shift_players(scene: Scene, frames: int) -> None:
    """Move what the bake plays with geometry nodes: instances and arrows."""
    for block in inventory_of(scene).data:
        if isinstance(block, Mesh) and block.get(TAG) == f"{ARROWS} Points":
            timing = read_column(block, "timing") + np.array([frames, frames, 0])
            block.attributes["timing"].data.foreach_set("vector", timing.astype("f4").ravel())  # type: ignore[attr-defined]
            block.update()
        links: Any = block.links if isinstance(block, NodeTree) else ()
        for node in (x.to_node for x in links if x.from_node.bl_idname == _SCENE_TIME):
            if getattr(node, "operation", "") == "SUBTRACT" and not node.inputs[1].is_linked:
                node.inputs[1].default_value += frames
