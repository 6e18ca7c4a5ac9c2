"""The rig baker: for each agent an armature with root keys and NLA strips, and its meshes."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Collection, Object, Scene

from ...core.acting.director import Part
from ...core.data.recording import IDS_PER_POPULATION, Recording
from ...core.pose.actor import Actor
from ...core.pose.attention import glances
from ...core.pose.footprints import Ground
from ...core.pose.performance import perform, uncorrected
from ...core.pose.script import Script
from ...core.pose.trail import trail_of
from ..characters.fades import lift_at
from ..characters.performer import Performer
from ..extract.geometry import meters_per_unit
from .attitude import eulers_of, write_tilt
from .curves import (
    CONSTANT,
    assign,
    channelbag_of,
    keep_bones,
    new_action,
    new_root_action,
    write_keys,
    write_lift,
    write_root,
)
from .draft import Draft, Stock
from .dressing import Dresser
from .looks import Look, choose_looks
from .ownership import AGENT_COUNT, AGENT_ID, POPULATION, baked_object_count
from .pose_layer import PoseLayers, key_held_bones
from .presence import in_shot, narrowed
from .strips import write_strips
from .template import Template
from .variety import Repertoire, Variety

COPYING_SHARE = 0.15  # of the time, for the progress
MANY_OBJECTS = 1000


class Posing(NamedTuple):
    """What the pose pass needs."""

    ground: Ground
    agents: np.ndarray  # (agents,) which of them get it


class Acting(NamedTuple):
    """What agents do besides walking."""

    parts: dict[Performer, dict[str, Part]]  # by role
    scripts: dict[int, Script]  # by id


@dataclass
class _Agent:
    index: int  # in the recording
    id: int
    name: str
    population: str
    collection: Collection
    template: Template
    look: Look
    script: Script
    members: list[Object] = field(default_factory=list)  # the rig first


def write_rigs(
    scene: Scene,
    recording: Recording,
    casts: list[list[Performer]],
    population_names: list[str],
    frame_start: int,
    posing: Posing | None = None,
    varieties: Sequence[Variety] = (),
    acting: Acting | None = None,
) -> Generator[float, None, None]:
    """Bake in short slices, yielding the progress from 0 to 1. Those never in the shot get no rig.

    The last bake is replaced only in the final slice. After an error or `close()` it is still
    there, and nothing of this one is. With no window and a large last bake, that slice is long.
    """
    seen = in_shot(recording)
    recording = narrowed(recording, seen)
    posing = posing and posing._replace(agents=posing.agents[seen])
    acting = acting or Acting({}, {})
    draft = Draft()
    try:
        unit = meters_per_unit(scene)
        joint = draft.add(bpy.data.objects.new("Crowd Draft", None), "Crowd Joint")
        templates: dict[Performer, Template] = {}
        for population, character in _roles_played(recording):
            performer = casts[population][character]
            if performer not in templates:
                namesakes = sum(other.motion.name == performer.motion.name for other in templates)
                repertoires = _repertoires(performer, casts, varieties)
                clips: dict[Any, Any] = dict(performer.clips)
                for repertoire in repertoires:
                    clips |= repertoire.clips
                parts = acting.parts.get(performer, {})
                clips |= {role: part.clip for role, part in parts.items()}
                template = Template(draft, replace(performer, clips=clips), unit, joint)
                templates[performer] = template
                yield 0.0
                yield from (0.0 for _ in template.write_clips(recording.fps, namesakes))
                if posing:
                    key_held_bones(template.actions.values(), template.performer)
                _trim_gestures(template, repertoires, parts)

        top = draft.add(bpy.data.collections.new("Crowd Draft"), "Crowd")
        top[AGENT_COUNT] = len(recording.agent_id)
        collections = []
        for index, name in enumerate(population_names):
            collection = bpy.data.collections.new("Crowd Draft")
            key = f"Population {population_names[:index].count(name)} {name}"
            collections.append(draft.add(collection, name, key))
            top.children.link(collection)
        roles = zip(recording.population.tolist(), recording.character.tolist(), strict=True)
        played = [templates[casts[population][character]] for population, character in roles]
        looks = choose_looks(recording, played, dict(enumerate(varieties)))
        dresser = Dresser(draft)
        agents = [
            _Agent(
                index=index,
                id=agent_id,
                name=f"{population_names[population][:40]} {agent_id % IDS_PER_POPULATION:04}",
                population=population_names[population],
                collection=collections[population],
                template=played[index],
                look=looks[index],
                script=acting.scripts.get(agent_id) or Script(),
            )
            for index, (agent_id, population) in enumerate(
                zip(recording.agent_id.tolist(), recording.population.tolist(), strict=True)
            )
        ]

        copies = sum(len(agent.template.members) for agent in agents)
        for done, _ in enumerate(_copy_objects(draft, agents, dresser)):
            yield COPYING_SHARE * done / copies
        frames = frame_start + np.arange(len(recording.position), dtype=float)
        roots = Stock(draft, new_root_action("Crowd Draft"))
        visibilities = Stock(draft, new_action("Crowd Draft"))
        home = draft.displace(scene) if _is_slow_to_displace(scene) else None
        performers = [template.performer for template in templates.values()]
        actors = {p: Actor(p.skeleton, p.anatomy, p.clips, p.motion) for p in performers}
        layers = PoseLayers(draft)
        for done, agent in enumerate(agents):
            _assemble(agent, dresser)
            ground = posing.ground if posing and posing.agents[agent.index] else None
            root = _move(agent, roots, recording, frames, unit, ground is not None)
            _show(agent, root, visibilities, recording.active[:, agent.index], frames)
            _act(agent, actors[agent.template.performer], recording, frames, ground, layers)
            if home is None:  # otherwise it is too late to cancel
                yield COPYING_SHARE + (1 - COPYING_SHARE) * done / len(agents)
        draft.publish(scene, home or draft.displace(scene), top)
    except BaseException:  # closing the generator is one too
        draft.discard()
        raise


def _is_slow_to_displace(scene: Scene) -> bool:
    """Whether the last bake should go before the new agents are assembled, not after.

    Each property that is set queues a redraw notice, and each data-block that is removed searches
    the queue. A window empties it between slices; with no window nothing ever does.
    """
    return bpy.app.background and baked_object_count(scene) > MANY_OBJECTS


def _roles_played(recording: Recording) -> list[tuple[int, int]]:
    pairs = zip(recording.population.tolist(), recording.character.tolist(), strict=True)
    return sorted(set(pairs))


def _repertoires(
    performer: Performer, casts: list[list[Performer]], varieties: Sequence[Variety]
) -> list[Repertoire]:
    """Several, where populations share the mannequin."""
    return [
        repertoire
        for cast, variety in zip(casts, varieties, strict=False)
        for member, repertoire in zip(cast, variety.repertoires, strict=True)
        if member is performer
    ]


def _trim_gestures(
    template: Template, repertoires: list[Repertoire], parts: dict[str, Part]
) -> None:
    gestures: dict[Any, Any] = {g.role: g.bones for each in repertoires for g in each.gestures}
    gestures |= {role: part.bones for role, part in parts.items() if part.bones is not None}
    for role, bones in gestures.items():
        keep_bones(template.actions[role], {template.performer.bones[bone] for bone in bones})


def _copy_objects(draft: Draft, agents: list[_Agent], dresser: Dresser) -> Iterator[None]:
    """All rigs, then all of each part: Blender sorts a run of like names much faster."""
    for template in dict.fromkeys(agent.template for agent in agents):
        own = [agent for agent in agents if agent.template is template]
        for member, part in zip(template.members, template.names, strict=True):
            for agent in own:
                if member not in dresser.costume(template, agent.look).members:
                    continue
                suffix = f" {part}" if agent.members else ""
                copy = draft.add(member.copy(), agent.name + suffix, f"Agent {agent.id}{suffix}")
                agent.members.append(copy)
                yield


def _assemble(agent: _Agent, dresser: Dresser) -> None:
    rig = agent.members[0]
    rig[AGENT_ID], rig[POPULATION] = agent.id, agent.population
    dresser.dress(agent.template, agent.members, agent.look)
    for obj in agent.members:
        agent.collection.objects.link(obj)


def _move(
    agent: _Agent,
    roots: Stock,
    recording: Recording,
    frames: np.ndarray,
    unit: float,
    is_posed: bool,
) -> Action:
    rig, performer = agent.members[0], agent.template.performer
    position = recording.position[:, agent.index].astype(float)
    turn = recording.heading[:, agent.index].astype(float) + performer.rotation[2]
    root = roots.take(f"{agent.name} Path")
    if in_flock := recording.in_flock[agent.index]:
        attitude = (recording.heading, recording.pitch, recording.bank)
        heading, pitch, bank = (each[:, agent.index] for each in attitude)
        angles = eulers_of(heading, pitch, bank, performer.rotation)
        turn = angles[:, 2]
    write_root(root, frames, position, turn, unit)
    if in_flock:
        write_tilt(root, frames, angles)
    elif not is_posed:  # the pose pass keeps feet out of the ground by itself
        gait = (recording.gait_phase, recording.move_weight, recording.run_weight)
        phase, move, run = (each[:, agent.index].astype(float) for each in gait)
        lift = lift_at(performer.fade_lifts, phase / agent.look.size, move, run)
        write_lift(root, frames, (performer.lift + lift) * agent.look.size, unit)
    assign(rig.animation_data_create(), root)
    return root


def _show(
    agent: _Agent, root: Action, visibilities: Stock, active: np.ndarray, frames: np.ndarray
) -> None:
    if not active.all():
        _key_visibility(root, frames, active)
        visibility = visibilities.take(f"{agent.name} Visibility")
        _key_visibility(visibility, frames, active)
        for part in agent.members[1:]:
            if not part.hide_render:
                assign(part.animation_data_create(), visibility)


def _act(
    agent: _Agent,
    actor: Actor,
    recording: Recording,
    frames: np.ndarray,
    ground: Ground | None,
    layers: PoseLayers,
) -> None:
    trail, template = trail_of(recording, agent.index, agent.look.size), agent.template
    actor = actor.resized(agent.look.size)
    if ground is None:
        performance = uncorrected(actor, trail, agent.look.style, agent.script)
    else:
        gaze = glances(actor, trail, recording, agent.index)
        performance = perform(actor, trail, ground, gaze, agent.look.style, agent.script)
    frames = frames[trail.first : trail.first + len(trail.heading)]
    animation = agent.members[0].animation_data_create()
    write_strips(
        animation, performance.layers, frames, recording.fps, actor.clips, template.actions
    )
    layers.write(animation, agent.name, template.performer.bones, performance, frames)


def _key_visibility(action: Action, frames: np.ndarray, active: np.ndarray) -> None:
    changes = np.append(True, active[1:] != active[:-1])
    for path in ("hide_viewport", "hide_render"):
        curve = channelbag_of(action).fcurves.new(path)
        write_keys(curve, frames[changes], ~active[changes], CONSTANT)
