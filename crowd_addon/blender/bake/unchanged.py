"""Tells when a bake of rigs would only write what the scene has already."""

from collections.abc import Iterator
from typing import Any

from bpy.types import ID, Scene

from ... import api
from ..access.states import States
from ..characters.clips.skills import checked_rig_of
from ..characters.rig.family import family_of
from ..last_bake.inventory import inventory_of
from ..last_bake.ownership import baked_collections
from ..last_bake.roster import instancers_of
from ..last_bake.sharing import copies_of
from ..plan.shot import Shot
from ..properties.settings import settings_of
from ..session.signatures import Signer
from ..session.store import MOST_STORED, WrittenBake, store


def signature_of_bake(scene: Scene, shot: Shot, recording: api.Recording) -> bytes | None:
    """Return a hash of all that a whole bake follows from, or None if that cannot be told."""
    if shot.amendment or shot.policy.mode == "INSTANCES" or recording.active.size > MOST_STORED:
        return None
    states = States()
    families = [family_of(checked_rig_of(x)) for cast in shot.casts for x in cast if x.source]
    members = [member for family in families for member in family.members]
    sources = states.of_all([*members, *_other_sources(scene, shot, states)])
    parts = [([x.session_uid for x in each.members], each.shown) for each in families]
    return sources and Signer()(shot, recording, sources, parts)


def unchanged_result(scene: Scene, signature: bytes | None) -> api.Recording | None:
    """Return the last bake's result, if it has this signature and is still as it was written."""
    written = store.bake
    if signature is None or written is None or written.signature != signature:
        return None
    return written.result if written.state == _state_of_bake(scene, States()) else None


def remember(scene: Scene, signature: bytes | None, result: api.Recording, states: States) -> None:
    """Store how a bake is that was just written. `states` may know its actions."""
    state = signature and _state_of_bake(scene, states)
    store.bake = WrittenBake(signature, state, result) if signature and state else None


def _other_sources(scene: Scene, shot: Shot, states: States) -> Iterator[ID]:
    """Yield the materials, props and vehicle parts that a bake copies."""
    for people in settings_of(scene).populations:
        for settings in (people.variety, *people.props):
            yield from states.referred_to_by(settings)
    names = {name for look in shot.vehicles for part in look.parts for name in part}
    yield from (obj for obj in scene.objects if obj.name_full in names) if names else ()


def _state_of_bake(scene: Scene, states: States) -> bytes | None:
    """Return a hash of the bake as it is now. Instances would take too long to read."""
    if copies_of(scene) or instancers_of(scene):
        return None
    last, (objects, data) = settings_of(scene).last_bake, inventory_of(scene)
    blocks: list[Any] = [*objects, *data, *baked_collections(scene)]
    hidden: list[bool] = []
    for layer in scene.view_layers:
        hidden += [x.hide_get(view_layer=layer) for x in objects.keys() & layer.objects.values()]
    return Signer()(
        scene.session_uid,
        b"".join(sorted(b"%d %b" % (x.session_uid, states.of(x)) for x in blocks)),
        any(hidden),
        (last.fingerprint, last.signatures, last.take and last.take.session_uid),
    )
