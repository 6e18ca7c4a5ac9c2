"""Writes a whole bake: rigs for some agents, and instances for the rest."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Scene

from ...core.data.recording import Recording
from ..characters.performer import Performer
from ..extract.geometry import meters_per_unit
from .curves import keep_bones
from .draft import Draft
from .instances import LIBRARY_BYTES, check_same_paths, hand_over, write_instances
from .looks import choose_looks
from .ownership import AGENT_COUNT, AGENT_ID, baked_object_count, home_of_bake
from .pose_layer import key_held_bones
from .presence import in_shot
from .rigs import Posing, Rigger
from .slices import at
from .staging import Staging
from .troupes import Acting, Troupe, form_troupes
from .variety import Variety
from .vehicles import Look, write_vehicles

MANY_OBJECTS = 1000
INSTANCES_PER_RIG = 200  # that take as long to write, for the progress


class Split(NamedTuple):
    """Who becomes what."""

    rigged: np.ndarray  # (agents,) the others are instances
    library_bytes: int = LIBRARY_BYTES
    promotes: bool = False  # the rigs join the last bake, in place of their instances


def write_bake(
    scene: Scene,
    recording: Recording,
    casts: list[list[Performer]],
    population_names: list[str],
    frame_start: int,
    posing: Posing | None = None,
    varieties: Sequence[Variety] = (),
    acting: Acting | None = None,
    split: Split | None = None,
    vehicles: Sequence[Look] = (),
) -> Generator[float, None, None]:
    """Bake in short slices, yielding the progress from 0 to 1. Without `split`, all are rigs.

    The last bake is replaced only in the final slice. After an error or `close()` it is still
    there, and nothing of this one is. With no window and a large last bake, that slice is long.
    """
    seen, acting, draft = in_shot(recording), acting or Acting({}, {}), Draft()
    split = split or Split(seen)
    rigged, instanced = seen & split.rigged, seen & ~split.rigged & (not split.promotes)
    if split.promotes:
        check_same_paths(scene, recording, recording.agent_id[split.rigged])
    try:
        unit = meters_per_unit(scene)
        forming = form_troupes(draft, recording, seen, casts, varieties, acting, unit)
        troupes = yield from at(0.0, forming)
        looks = yield from at(0.0, choose_looks(recording, troupes, varieties))
        top, collections = _add_collections(draft, population_names)
        top[AGENT_COUNT] = int(seen.sum())
        if not split.promotes:
            yield from (0.0 for _ in write_vehicles(draft, scene, top, recording.rides, vehicles))
        staging = Staging(
            recording,
            frame_start,
            unit,
            population_names,
            collections,
            troupes,
            looks,
            acting.scripts,
        )
        cast = [troupe for troupe in troupes if rigged[troupe.agents].any()]
        yield from (0.0 for _ in _write_clips(cast, recording.fps, posing is not None))
        share = 0.0
        if instanced.any():
            effort = 50 + instanced.sum() / INSTANCES_PER_RIG
            share = float(effort / (effort + rigged.sum()))
            for done in write_instances(draft, scene, staging, instanced, split.library_bytes):
                yield share * done
        rigger = Rigger(draft, staging, rigged)
        yield from (share + (1 - share) * done for done in rigger.copy_objects())
        is_early = _is_slow_to_displace(scene) and not split.promotes
        home = draft.displace(scene) if is_early else None
        for done in rigger.animate(posing):
            if home is None:  # otherwise it is too late to cancel
                yield share + (1 - share) * done
        if split.promotes:
            home = home_of_bake(scene)
            rigs = {obj[AGENT_ID]: obj for obj in top.all_objects if obj.get(AGENT_ID) is not None}
            hand_over(scene, recording, rigs)
        draft.publish(scene, home or draft.displace(scene), top)
    except BaseException:  # closing the generator is one too
        draft.discard()
        raise


def _add_collections(draft: Draft, names: list[str]) -> tuple[Collection, list[Collection]]:
    top, collections = draft.add(bpy.data.collections.new("Crowd Draft"), "Crowd"), []
    for index, name in enumerate(names):
        collection = bpy.data.collections.new("Crowd Draft")
        key = f"Population {names[:index].count(name)} {name}"
        collections.append(draft.add(collection, name, key))
        top.children.link(collection)
    return top, collections


def _write_clips(troupes: list[Troupe], fps: float, is_posed: bool) -> Iterator[None]:
    names: list[str] = []
    for template in dict.fromkeys(troupe.template for troupe in troupes):
        performer = template.performer
        yield from template.write_clips(fps, names.count(performer.motion.name))
        names.append(performer.motion.name)
        if is_posed:
            key_held_bones(template.actions.values(), performer)
        for role, bones in template.partial.items():
            keep_bones(template.actions[role], {performer.bones[bone] for bone in bones})


def _is_slow_to_displace(scene: Scene) -> bool:
    """Whether the last bake should go before the new agents are assembled, not after.

    Each property that is set queues a redraw notice, and each data-block that is removed searches
    the queue. A window empties it between slices; with no window nothing ever does.
    """
    return bpy.app.background and baked_object_count(scene) > MANY_OBJECTS
