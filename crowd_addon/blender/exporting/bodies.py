"""Gathers the rigs, instances, vehicles and arrows that an export holds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from bpy.types import LayerCollection, Object, Scene

from ...core.errors import CrowdError
from ..access.tag import TAG, is_baked
from ..bake.arrows import ARROWS
from ..extract.inputs import is_unseen
from ..last_bake.inventory import listed_objects
from ..last_bake.ownership import VEHICLE, baked_objects, baked_rigs, listed_rigs, with_their_mounts
from ..last_bake.roster import instanced_ids
from .export_scene import absences_of, frames_of, with_ancestors


class ExportContents(NamedTuple):
    rigs: dict[int, Object]  # by id
    instanced: frozenset[int]  # ids
    vehicles: list[Object]
    arrows: Object | None = None  # the one that plays them all
    single_arrows: Sequence[Object] = ()  # in its place, for a format without instances

    @property
    def ids(self) -> frozenset[int]:
        return self.instanced.union(self.rigs)


def bodies_of(
    scene: Scene, ids: Collection[int] | None, vehicles: Collection[str]
) -> ExportContents:
    """Return the bake's rigs, instances and vehicles to export: all, or those asked for."""
    rigs = dict(sorted((baked_rigs(scene) | listed_rigs(scene)).items()))
    carriers = baked_objects(scene, (obj for obj in scene.objects if obj.get(VEHICLE) is not None))
    instanced = frozenset(instanced_ids(scene).tolist())
    whole = ExportContents(rigs, instanced, sorted(carriers, key=lambda obj: obj.name))
    if not any(whole):
        raise CrowdError("There is no bake to export. Bake the crowd first")
    if ids is None:
        arrows = (x for x in listed_objects(scene) if x.get(TAG) == ARROWS and not is_unseen(x))
        return whole._replace(arrows=next(arrows, None))
    if strays := sorted(set(ids) - whole.ids):
        raise CrowdError(f"The bake has no agent {strays[0]}, or it is hidden. Check the id")
    return ExportContents(
        {agent: rigs[agent] for agent in sorted(ids) if agent in rigs},
        instanced.intersection(ids),
        [each for each in whole.vehicles if each[VEHICLE] in vehicles],
    )


def objects_of(scene: Scene, bodies: ExportContents) -> list[Object]:
    """List the rigs, mounts and vehicles with all that hangs from them, if it ever renders."""
    children = defaultdict(list)  # as `Object.children` goes through the whole file each time
    for obj in scene.objects:
        children[obj.parent].append(obj)
    riders = set(bodies.rigs.values())
    mounts = with_their_mounts(riders, listed_objects(scene).keys() & scene.objects[:]) - riders
    found = [*bodies.rigs.values(), *sorted(mounts, key=lambda obj: obj.name), *bodies.vehicles]
    for obj in found:  # which grows
        found += children[obj]
    found = list(dict.fromkeys(found))
    absences = absences_of(found, frames_of(scene))
    # The bake's own collections are often switched off only to keep the viewport fast.
    rendered = {obj for layer in scene.view_layers for obj in _rendered_in(layer.layer_collection)}
    shown = {
        obj
        for obj in found
        if (is_baked(obj) or obj in rendered)
        and not (is_unseen(obj) or (obj in absences and absences[obj].all()))
    }
    # A hidden rig or empty has nothing to show, and what does show needs it to move.
    carriers = {*with_ancestors(list(shown)), *(obj.find_armature() for obj in shown)}
    kept = [obj for obj in found if obj in shown or (obj in carriers and _has_no_shape(obj))]
    return [*kept, *bodies.single_arrows]


def _rendered_in(layer: LayerCollection) -> Iterator[Object]:
    """Yield the objects that a view layer's collection and its children render."""
    if not layer.collection.hide_render:
        yield from () if layer.exclude else layer.collection.objects
        for child in layer.children:
            yield from _rendered_in(child)


def _has_no_shape(obj: Object) -> bool:
    return obj.type == "ARMATURE" or (obj.type == "EMPTY" and obj.instance_type == "NONE")
