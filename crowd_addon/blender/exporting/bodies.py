"""What an export takes from a scene."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from bpy.types import Object, Scene

from ...core.data.errors import CrowdError
from ..bake.instances import instanced_ids
from ..bake.ownership import VEHICLE, baked_objects, baked_rigs, protected_rigs
from ..extract.placements import switches_of


class Bodies(NamedTuple):
    rigs: dict[int, Object]  # by id
    instanced: frozenset[int]  # ids
    vehicles: list[Object]

    @property
    def ids(self) -> frozenset[int]:
        return self.instanced.union(self.rigs)


def bodies_of(scene: Scene, ids: Collection[int] | None, vehicles: Collection[str]) -> Bodies:
    rigs = dict(sorted((baked_rigs(scene) | protected_rigs(scene)).items()))
    carriers = baked_objects(scene, (obj for obj in scene.objects if obj.get(VEHICLE) is not None))
    instanced = frozenset(instanced_ids(scene).tolist())
    whole = Bodies(rigs, instanced, sorted(carriers, key=lambda obj: obj.name))
    if not any(whole):
        raise CrowdError("There is no bake to export. Bake the crowd first")
    if ids is None:
        return whole
    if strays := sorted(set(ids) - whole.ids):
        raise CrowdError(f"The bake has no agent {strays[0]}, or it is hidden. Check the id")
    return Bodies(
        {agent: rigs[agent] for agent in sorted(ids) if agent in rigs},
        instanced.intersection(ids),
        [each for each in whole.vehicles if each[VEHICLE] in vehicles],
    )


def objects_of(scene: Scene, bodies: Bodies) -> list[Object]:
    """The rigs and vehicles with all that hangs from them, but for meshes that never render."""
    children = defaultdict(list)  # as `Object.children` goes through the whole file each time
    for obj in scene.objects:
        children[obj.parent].append(obj)
    found = [*bodies.rigs.values(), *bodies.vehicles]
    for obj in found:  # which grows
        found += children[obj]
    shown = (x for x in found if x.type != "MESH" or not x.hide_render or switches_of(x))
    return list(dict.fromkeys(shown))
