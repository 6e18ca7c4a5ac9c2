"""Tells when a bake would only write what the scene has already."""

from collections.abc import Iterator
from typing import Any

from bpy.types import ID, Action, Scene

from ... import api
from ..access.animation import curves_in
from ..access.states import States, state_of_objects
from ..characters.clips.skills import checked_rig_of
from ..characters.rig.family import family_of
from ..extract.inputs import parts_of
from ..last_bake.door_tracks import opened_doors
from ..last_bake.inventory import inventory_of
from ..last_bake.ownership import baked_collections
from ..last_bake.sharing import copies_of
from ..plan.shot import Shot
from ..properties.settings import settings_of
from ..session.signatures import Signer
from ..session.store import MOST_STORED, WrittenBake, store


def signature_of_bake(scene: Scene, shot: Shot, recording: api.Recording) -> bytes | None:
    """Return a hash of all that a whole bake follows from, or None if that cannot be told."""
    if shot.amendment or recording.active.size > MOST_STORED:
        return None
    states = States()
    performers = [each for cast in shot.casts for each in cast]
    performers += [x for each in performers if each.mounting for x in each.mounting.animals]
    families = [family_of(checked_rig_of(each)) for each in performers if each.source]
    members = [member for family in families for member in family.members]
    sources = states.of_all([*members, *_other_sources(scene, shot, states)])
    parts = [([x.session_uid for x in each.members], each.shown) for each in families]
    render = scene.render.engine, scene.render.motion_blur_position  # instances depend on both
    return sources and Signer()(shot, recording, sources, parts, render)


def unchanged_result(scene: Scene, signature: bytes | None) -> api.Recording | None:
    """Return the last bake's result, if it has this signature and is still as it was written."""
    written = store.untouched
    if written is None or (written.scene, written.signature) != (scene.session_uid, signature):
        return None
    if not _is_evaluated(scene) or written.state != _state_of_bake(scene):
        return None
    store.written = written
    return written.result


def remember(scene: Scene, signature: bytes | None, result: api.Recording) -> None:
    """Store how a bake is that was just written."""
    store.written = store.untouched = None
    if signature and not copies_of(scene):
        store.written = WrittenBake(scene.session_uid, signature, _state_of_bake(scene), result)


def _other_sources(scene: Scene, shot: Shot, states: States) -> Iterator[ID]:
    """Yield the materials, props and vehicle parts that a bake copies."""
    for people in settings_of(scene).populations:
        for settings in (people.variety, *people.props):
            yield from states.referred_to_by(settings)
    for row in (each for each in settings_of(scene).objects if each.kind == "LIFT"):
        yield from parts_of(row.target)
    names = {name for look in shot.vehicles for part in look.parts for name in part}
    yield from (obj for obj in scene.objects if obj.name_full in names) if names else ()


def _is_evaluated(scene: Scene) -> bool:
    """Tell whether Blender evaluates all of the bake, since it reports no change of the rest."""
    graphs = [layer.depsgraph for layer in scene.view_layers if layer.depsgraph]
    objects = inventory_of(scene).objects
    return any(all(obj.evaluated_get(graph).is_evaluated for obj in objects) for graph in graphs)


def _state_of_bake(scene: Scene) -> bytes:
    """Return a hash of those things about a bake whose changes `tampering` cannot notice."""
    last, (objects, data) = settings_of(scene).last_bake, inventory_of(scene)
    blocks: list[Any] = [*objects, *data]
    layers = [(layer, objects.keys() & layer.objects.values()) for layer in scene.view_layers]
    curves = (x for block in data if isinstance(block, Action) for x in curves_in(block))
    facts = (
        [(block.session_uid, block.name, block.users, len(block.keys())) for block in blocks],
        state_of_objects(objects),
        [
            (x.session_uid, x.location[:], track.mute, track.strips[0].frame_start)
            for x, track in opened_doors(scene)
        ],
        any(obj.hide_get(view_layer=layer) for layer, own in layers for obj in own),
        any(curve.modifiers for curve in curves),
        sorted((x.session_uid, len(x.objects), len(x.children)) for x in baked_collections(scene)),
        len(copies_of(scene)),
        (last.fingerprint, last.signatures, last.take and last.take.session_uid),
    )
    return Signer()(repr(facts))
