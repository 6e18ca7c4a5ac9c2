"""Writes a whole plan: rigs for some agents, instances for the rest, and vehicles."""

from collections.abc import Generator, Iterator, Mapping

import bpy
import numpy as np
from bpy.types import Collection, Scene

from ...core.editing.lengthening import widened_ride
from ...core.scenario.numbering import frame_count
from ...core.system.interrupts import interrupts_deferred
from ..access.slices import at
from ..access.tag import TAG
from ..access.units import meters_per_unit
from ..last_bake.inventory import inventory_of
from ..last_bake.ownership import (
    AGENT_COUNT,
    AGENT_ID,
    EDITED,
    MOUNT_OF,
    baked_collections,
    baked_rigs,
    objects_of_agents,
)
from ..last_bake.roster import instanced_ids, instancers_of, show_only
from ..looks.appearance import Appearance, appearance_of
from ..plan.apply_edits import edited_recording
from ..plan.bake_plan import BakePlan
from ..plan.rig_choice import Form
from .arrows import ARROWS, write_arrows
from .draft import Draft
from .instances.instancing import write_instances
from .instances.promotion import check_same_paths, hand_over
from .reuse import Reuse
from .rigs.rigger import COPYING_SHARE, Rigger
from .rigs.surroundings import Surroundings
from .template import PreparedPart, templates_of
from .vehicles.writing import write_vehicles
from .ways.doors import Doors
from .ways.fittings import write_fittings
from .ways.parts import Parts
from .ways.traffic import write_traffic

TOP = "Crowd"  # the collection's name and key
INSTANCES_PER_RIG = 200  # that take as long to write, for the progress


def write_bake(scene: Scene, plan: BakePlan) -> Generator[float, None, list[Appearance]]:
    """Write a plan into a scene, yield the progress from 0 to 1, and return how agents look.

    That is a list, with an entry for each plan of its chain.

    The last bake is replaced only in the final slice. After an error or `close()` it is still
    there, and nothing of this one is. An interrupt in that slice waits for its end.
    """
    shot, rows, recording, draft = plan.shot, plan.rows, plan.parts[0].recording, Draft()
    names, first = [people.name for people in shot.scenario.populations], shot.frame_start
    if shot.amendment:
        check_same_paths(scene, recording, rows.agent_id[rows.is_written])
    is_published = False
    try:
        unit, parts = meters_per_unit(scene), []
        top, collections = _add_collections(draft, names, shot.population_keys)
        for part in (x for each in plan.parts for x in (each.mounts, each) if x):
            templates = yield from at(0.0, templates_of(draft, part, scene))
            parts.append(PreparedPart(part, templates, first, unit, names, collections, shot))
        if not shot.amendment:
            yield from (0.0 for _ in _write_set(draft, scene, top, plan))
        doors = Doors(draft, scene)
        has_archers = any(x.combat and x.combat.weapon == "bow" for x in shot.scenario.populations)
        if shot.scenario.doors or shot.pulls or has_archers:
            edited = (edited_recording(x.parts[0].recording, x.revision) for x in plan.chain)
            chain = list(zip(shot.chain, edited, strict=True))
            write_arrows(draft, top, chain, unit)
            yield from (0.0 for _ in doors.write(chain))
        surroundings, reuse = {x: Surroundings(x) for x in plan.chain}, Reuse(draft, scene)
        yield from _write_parts(draft, scene, plan, parts, surroundings, reuse)
        with interrupts_deferred():
            amends = shot.amendment is not None
            home = _remove_replaced(draft, scene, plan, top) if amends else draft.displace(scene)
            doors.play()
            draft.publish(scene, home, top)
            is_published = True
            _show_and_count(scene, plan)
            reuse.remember()
    finally:  # also when the generator is closed
        if not is_published:
            draft.discard()
    return [
        appearance_of(each.parts[0].recording, each.parts[0].looks, own.tables)
        for each, own in surroundings.items()
    ]


def _write_set(draft: Draft, scene: Scene, top: Collection, plan: BakePlan) -> Iterator[None]:
    """Write the vehicles, the traffic, and what moves of escalators, lifts and lights."""
    shot, rides, unit = plan.shot, plan.parts[0].recording.rides, meters_per_unit(scene)
    first, vehicles = shot.frame_start - shot.handles, len(shot.vehicles)
    rides = [widened_ride(ride, shot.handles, shot.handles) for ride in rides]
    # Lights, lifts and escalators keep the time of the first bake.
    frames = first + np.arange(frame_count(shot.scenario) + 2 * shot.handles)
    times = (frames - shot.chain[0].frame_start) / shot.scenario.fps
    yield from write_vehicles(draft, scene, top, rides[:vehicles], shot.vehicles, first)
    yield from write_traffic(
        Parts(draft, top, "Traffic", first, unit), shot.scenario, rides[vehicles:]
    )
    yield from write_fittings(
        Parts(draft, top, "Fittings", first, unit), scene, shot.scenario, times
    )


def _write_parts(
    draft: Draft,
    scene: Scene,
    plan: BakePlan,
    parts: list[PreparedPart],
    surroundings: Mapping[BakePlan, Surroundings],
    reuse: Reuse,
) -> Iterator[float]:
    """Write all agents into the draft, and yield the progress."""
    planned = [each.part for each in parts]
    efforts = [x.instanced.any() * 50 + x.instanced.sum() / INSTANCES_PER_RIG for x in planned]
    rigs = [int(part.rigged.sum()) for part in planned]
    total, past = max(float(sum(efforts) + sum(rigs)), 1.0), 0.0
    for prepared, effort in zip(parts, efforts, strict=True):
        yield from (past / total for _ in _write_clips(prepared, reuse))
        if prepared.part.instanced.any():
            for done in write_instances(draft, scene, prepared, plan.shot.policy.flipbook_bytes):
                yield (past + effort * done) / total
        past += effort
    riggers: list[Rigger] = []
    for prepared in parts:  # mounts come just before their riders
        riggers.append(
            Rigger(draft, plan, prepared, reuse, riggers[-1] if prepared.part.mounts else None)
        )
    for rigger, count in zip(riggers, rigs, strict=True):
        yield from (past / total for _ in rigger.look_around(surroundings))
        yield from ((past + COPYING_SHARE * count * done) / total for done in rigger.copy_objects())
        past += COPYING_SHARE * count
    for rigger, count in zip(riggers, rigs, strict=True):
        for done in rigger.animate():
            yield (past + (1 - COPYING_SHARE) * count * done) / total
        past += (1 - COPYING_SHARE) * count


def _remove_replaced(draft: Draft, scene: Scene, plan: BakePlan, top: Collection) -> Collection:
    """Remove from the last bake the agents who are written anew, and return its home."""
    rows = plan.rows
    leaving = objects_of_agents(scene, [*rows.agent_id[rows.is_written].tolist(), *rows.removed])
    if rows.is_written[rows.is_edited_instance].all():
        leaving |= {obj for obj in instancers_of(scene) if obj.get(EDITED)}
    leaving |= {obj for obj in inventory_of(scene).objects if obj.get(TAG) == ARROWS}
    rigs = {obj[AGENT_ID]: obj for obj in top.all_objects if obj.get(AGENT_ID) is not None}
    mounts = {obj[MOUNT_OF]: obj for obj in top.all_objects if obj.get(MOUNT_OF) is not None}
    for each in (rigs, mounts):
        hand_over(scene, plan.parts[0].recording, each)
    return draft.displace_some(scene, leaving)


def _show_and_count(scene: Scene, plan: BakePlan) -> None:
    """Hide each instance whose agent shows otherwise or not at all, and count the agents."""
    rows, ids = plan.rows, plan.rows.agent_id
    plain = (rows.form == Form.INSTANCE) & ~rows.is_edited
    show_only(scene, ids[rows.is_written], ids[plain], ids[rows.is_edited_instance])
    rigs = baked_rigs(scene).keys() | plan.shot.held.protected
    for collection in baked_collections(scene):
        if collection[TAG] == TOP:
            collection[AGENT_COUNT] = len(rigs) + len(instanced_ids(scene))


def _add_collections(
    draft: Draft, names: list[str], keys: list[str]
) -> tuple[Collection, list[Collection]]:
    """Return the top collection, and one for each population."""
    top, collections = draft.add(bpy.data.collections.new("Crowd Draft"), TOP), []
    for name, key in zip(names, keys, strict=True):
        collection = bpy.data.collections.new("Crowd Draft")
        collections.append(draft.add(collection, name, key))
        top.children.link(collection)
    return top, collections


def _write_clips(prepared: PreparedPart, reuse: Reuse) -> Iterator[None]:
    """Write the actions of each character that has rigs, and yield after each."""
    part, names, is_posed = prepared.part, list[str](), bool(prepared.part.posed.any())
    performers = (x.performer for x in part.character_groups if part.rigged[x.agents].any())
    for performer in dict.fromkeys(performers):
        template, namesakes = prepared.templates[performer], names.count(performer.motion.name)
        yield from template.write_clips(reuse, part.recording.fps, namesakes, is_posed)
        names.append(performer.motion.name)
