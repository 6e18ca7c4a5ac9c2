"""Writes for each agent an armature with root keys and NLA strips, and its meshes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
from bpy.types import Action, Collection, Object

from ....core.actions.fall_poses import with_falls, without_falls
from ....core.actions.saddles import rigid
from ....core.animation.actor import Actor
from ....core.animation.agent_path import Trail, trail_of
from ....core.animation.awareness import Awareness
from ....core.animation.blinks import blinks_of
from ....core.animation.carriage import carried_on, moving_ground
from ....core.animation.contact_locking import slope_under
from ....core.animation.footprints import Ground
from ....core.animation.forward_kinematics import Figure
from ....core.animation.layers import blended
from ....core.animation.pose_pass import ALONE, Performance, Timed, corrected, perform, uncorrected
from ....core.animation.riding import Carrier
from ....core.animation.script import Script
from ....core.animation.splicing import carried_beyond, faded_into, with_kept
from ....core.library.segments import Segment, matched_of
from ....core.maths.signals import padded
from ....core.recording.excerpts import narrowed
from ....core.recording.recording import Recording
from ....core.runtime.gait_rule import extra_cycles
from ....core.scenario.scenario import Scenario
from ...access.keying import CONSTANT, channelbag_of, new_action, write_keys
from ...characters.clips.fades import lift_at
from ...last_bake.ownership import AGENT_ID, FAULT, MOUNT_OF, POPULATION, SLIP, STANDING
from ...looks.look import Look
from ...plan.bake_plan import BakePlan
from ...plan.character_groups import CharacterGroup
from ...plan.motion_choice import Gaits
from ...plan.shot import Shot
from ...session.signatures import Signer
from ..curves import assign, eulers_of, new_root_action, write_lift, write_root, write_tilt
from ..draft import Draft, Stock
from ..dressing import Dresser
from ..reuse import Reuse
from ..template import PreparedPart, Template
from .blinking import write_blinks
from .pose_layer import PoseLayers, add_pose_track
from .skateboards import Boards
from .strips import write_strips
from .surroundings import Surroundings

SAME_PATH = 0.01  # m
COPYING_SHARE = 0.15  # of the time, for the progress


@dataclass
class _Agent:
    """Holds what is needed to write one agent as a rig."""

    index: int  # among the rigs
    id: int
    name: str
    population: str
    collection: Collection
    template: Template
    look: Look
    script: Script
    gaits: Gaits
    segments: Sequence[Segment] | None  # None: it has no library to match
    ground: Ground | None  # None: it does not get the pose pass
    signature: bytes  # of its motion
    scenario: Scenario
    timed: Timed | None  # if the plan has timed its loops
    is_mount: bool  # then its id is its rider's
    performance: Performance | None = None  # of a mount, until its rider has been posed
    awareness: Awareness = ALONE
    path: Action | None = None  # of the last bake, if that serves
    pose: Action | None = None
    members: list[Object] = field(default_factory=list)  # the rig first
    renamed: Mapping[str, str] = field(default_factory=dict)  # of its clips in the kept frames


class Rigger:
    """Writes the rigs of one part of a plan in three steps, each of which yields often."""

    def __init__(
        self,
        draft: Draft,
        plan: BakePlan,
        prepared: PreparedPart,
        reuse: Reuse,
        mounts: "Rigger | None",
    ) -> None:
        """`mounts` writes the mounts of this part's riders, and takes each step before it."""
        self._mounts, is_mount = mounts, prepared.part.is_mounts
        self._draft, self._prepared, chosen = draft, prepared, prepared.part.rigged
        self._recording, self._reuse = narrowed(prepared.part.recording, chosen), reuse
        self._dresser, self._agents = Dresser(draft), list[_Agent]()
        self._blinking = plan.blinking
        ranks = np.cumsum(chosen) - 1
        for group in prepared.part.character_groups:
            if not chosen[group.agents].any():
                continue
            population, cast = prepared.names[group.population], (group.population, group.character)
            worn_by = cache(partial(_template_of, prepared.templates[group.performer], group))
            for index in group.agents[chosen[group.agents]].tolist():
                agent_id = int(prepared.part.recording.agent_id[index])
                look = group.look_of(prepared.part.looks, index)
                agent = _Agent(
                    index=int(ranks[index]),
                    id=agent_id,
                    name=f"Agent {agent_id}" + " Mount" * is_mount,
                    population=population,
                    collection=prepared.collections[group.population],
                    template=worn_by(look.person),
                    look=look,
                    script=prepared.part.scripts.get(agent_id) or Script(),
                    gaits=prepared.part.motion.gaits_of(index),
                    segments=prepared.part.motion.segments.get(index),
                    ground=plan.ground_under(prepared.part, index),
                    signature=prepared.part.motion.signatures[index],
                    scenario=plan.shot.scenario,
                    timed=prepared.part.motion.timed.pop(index, None),
                    is_mount=is_mount,
                    renamed=prepared.part.renamed.get(cast, {}),
                )
                self._agents.append(agent)
        self._agents.sort(key=lambda agent: agent.index)
        self._by_id, self._actors = {agent.id: agent for agent in self._agents}, cache(Gaits.actor)
        self._plan, self._earlier = plan, None
        if plan.earlier and (kept := _kept_part(prepared, plan.earlier.shot)):
            self._earlier = Rigger(draft, plan.earlier, kept, reuse, mounts and mounts._earlier)

    def look_around(self, surroundings: Mapping[BakePlan, Surroundings]) -> Iterator[None]:
        """Give each posed agent its awareness, and find the last bake's actions that serve."""
        yield from self._complete_signatures(surroundings)
        for agent in self._agents:
            agent.path = self._reuse.find(agent.signature)
            if agent.ground or self._kept(agent):
                agent.pose = self._reuse.find(_pose_signature(agent))
            yield

    def _complete_signatures(self, surroundings: Mapping[BakePlan, Surroundings]) -> Iterator[None]:
        """Complete each agent's signature and awareness, also in the frames that are kept."""
        sign, prepared = Signer(), self._prepared
        if self._earlier:
            yield from self._earlier._complete_signatures(surroundings)
        for agent in self._agents:
            placing = agent.name, prepared.frame_start, prepared.unit, prepared.shot.handles
            if self._mounts and agent.script.riding:
                agent.signature = sign(agent.signature, self._mounts._by_id[agent.id].signature)
            if kept := self._kept(agent):
                agent.signature = sign(agent.signature, _pose_signature(kept[1]), agent.renamed)
            agent.signature = sign(agent.signature, *placing)
            if agent.ground and not agent.is_mount:
                trail = trail_of(self._recording, agent.index, agent.look.size)
                agent.awareness = surroundings[self._plan].awareness_of(
                    agent.id,
                    agent.template.performer,
                    agent.look,
                    without_falls(trail, agent.script.tumbles),
                )
            yield

    def copy_objects(self) -> Iterator[float]:
        """Copy the template's objects for every agent, and yield the progress."""
        copies = sum(len(agent.template.members) for agent in self._agents)
        for done, _ in enumerate(_copy_objects(self._draft, self._agents, self._dresser)):
            yield done / copies

    def animate(self) -> Iterator[float]:
        """Dress and animate every agent's rig, and yield the progress."""
        draft, prepared, agents = self._draft, self._prepared, self._agents
        recording, reuse = self._recording, self._reuse
        handles = prepared.shot.handles
        frames = prepared.frame_start + np.arange(len(recording.position), dtype=float)
        roots = Stock(draft, new_root_action("Crowd Draft"))
        visibilities = Stock(draft, new_action("Crowd Draft"))
        layers, boards = PoseLayers(draft), Boards(draft)
        for count, agent in enumerate(agents):
            _assemble(agent, self._dresser)
            actor = self._actor_of(agent)
            board = _add_board(agent, actor, boards)
            if agent.path is None:
                agent.path = _key_path(
                    agent, roots, recording, frames, prepared.unit, self._lift_of(agent), handles
                )
                reuse.note(agent.signature, agent.path)
            rig = agent.members[0]
            rig[STANDING] = [*agent.template.performer.rotation, rig.delta_location.z]
            assign(rig.animation_data_create(), agent.path)
            _key_presence(agent, visibilities, recording.active[:, agent.index], frames)
            self._write_performance(agent, layers)
            if agent.ground and agent.id in self._blinking and not agent.is_mount:
                write_blinks(draft, agent.members, partial(self._blinks_of, agent))
            if board and agent.ground:
                trail = trail_of(recording, agent.index)
                _, turns = slope_under(trail, agent.ground, actor.size * agent.look.size)
                boards.tilt(board, agent.name, trail, turns, frames[trail.first :][: len(turns)])
            yield count / len(agents)

    def _actor_of(self, agent: _Agent) -> Actor:
        return self._actors(agent.gaits, agent.template.performer, agent.segments is not None)

    def _kept(self, agent: _Agent) -> "tuple[Rigger, _Agent, int] | None":
        """Return an agent's rigger and self in the kept frames, and the sample at which they start.

        There are none if an edit has given it another path in those.
        """
        if self._earlier is None or (old := self._earlier._by_id.get(agent.id)) is None:
            return None
        before = self._earlier._recording
        first = self._earlier._prepared.frame_start - self._prepared.frame_start
        own, shown = slice(first, first + len(before.active)), before.active[:, old.index]
        gaps = self._recording.position[own, agent.index] - before.position[:, old.index]
        is_same = np.array_equal(shown, self._recording.active[own, agent.index])
        is_same = is_same and np.abs(gaps[shown]).max(initial=0) < SAME_PATH
        return (self._earlier, old, first) if is_same else None

    def _performance_of(self, agent: _Agent) -> Performance:
        """Return an agent's performance, which in the kept frames is the one that it had."""
        trail = trail_of(self._recording, agent.index, agent.look.size)
        done = self._own_performance(agent, trail)
        agent.performance = done if agent.is_mount else None
        if not (kept := self._kept(agent)):
            return done
        rigger, old, first = kept
        before = rigger._performance_of(old)
        roles = {role: old.gaits.roles.get(role, role) for role, *_ in before.layers}
        roles = {x: agent.renamed[own] for x, own in roles.items() if own in agent.renamed}
        first += trail_of(rigger._recording, old.index).first - trail.first
        return faded_into(before, first, done, trail.fps, roles)

    def _own_performance(self, agent: _Agent, trail: Trail) -> Performance:
        """Return an agent's performance in this shot, as if no frames were kept."""
        carrier, actor = None, self._actor_of(agent).resized(agent.look.size)
        if self._mounts and agent.script.riding and agent.template.performer.mounting:
            bone = agent.template.performer.mounting.saddle.bone
            carrier = self._mounts._carrier_of(agent.id, bone)
        if agent.ground:
            done, agent.timed = _posed(agent, actor, trail, agent.ground, carrier), None
            return done
        phase = _phase_of(agent, self._recording)[trail.first :][: len(trail.heading)]
        timed = replace(trail, gait_phase=phase)
        return uncorrected(actor, timed, agent.look.style, agent.script, carrier)

    def _write_performance(self, agent: _Agent, layers: PoseLayers) -> None:
        """Write an agent's clips as NLA strips, with any corrections, through its handles."""
        recording, template, rig = self._recording, agent.template, agent.members[0]
        trail, handles = trail_of(recording, agent.index), self._prepared.shot.handles
        end = trail.first + len(trail.heading)
        before, after = handles * (trail.first == 0), handles * (end == len(recording.active))
        before = max(before, 1) if self._earlier else before  # for motion blur
        frames = self._prepared.frame_start + np.arange(trail.first - before, end + after, 1.0)
        performance = agent.pose and self._reuse.performance_of(_pose_signature(agent))
        if not performance:
            performance = carried_beyond(self._performance_of(agent), before, after)
            agent.pose = layers.write(agent.name, template.performer, performance, frames)
            if agent.pose:
                known = performance._replace(turns={}, shifts={})
                self._reuse.note(_pose_signature(agent), agent.pose, known)
        if (slip := performance.slip) is not None and not agent.script.tumbles:
            rig[SLIP] = float(slip.max()), float(trail.seconds[slip.argmax()])
        if (fault := performance.fault) and not agent.script.tumbles:
            time = float(trail.seconds[fault.sample])
            rig[FAULT] = {"excess": fault.excess, "time": time, "detail": fault.detail}
        animation, actions = rig.animation_data_create(), agent.gaits.replacing(template.actions)
        clips = self._actor_of(agent).clips
        has_handle = bool(self._earlier or before)
        write_strips(
            animation, performance.layers, frames, recording.fps, clips, actions, has_handle
        )
        if agent.pose:
            add_pose_track(animation, agent.pose, frames[0])

    def _lift_of(self, agent: _Agent) -> np.ndarray:
        """Return (frames,) the meters by which an agent's root is raised to keep its feet clear."""
        recording, performer = self._recording, agent.template.performer
        lift = np.zeros(len(recording.active))
        # The pose pass does that by itself, and a rider stays level with its mount.
        is_level = agent.is_mount or agent.script.riding or recording.in_flock[agent.index]
        if agent.ground is None and not is_level:
            weights = recording.move_weight, recording.run_weight
            move, run = (each[:, agent.index].astype(float) for each in weights)
            lift = lift_at(agent.gaits.lifts, _phase_of(agent, recording), move, run)
            lift = (performer.lift + lift) * agent.look.size
        if kept := self._kept(agent):
            rigger, old, first = kept
            lift = with_kept(lift, rigger._lift_of(old), first, recording.fps)
        return lift

    def _blinks_of(self, agent: _Agent) -> np.ndarray:
        """Return (blinks, 3) the frames on which an agent's lids are open, shut and open."""
        frames, _ = blinks_of(trail_of(self._recording, agent.index))
        blinks = self._prepared.frame_start + frames.reshape(-1, 3)
        if not (kept := self._kept(agent)):
            return blinks
        rigger, old, _ = kept
        before, first = rigger._blinks_of(old), rigger._prepared.frame_start
        before = before[before[:, 2] >= first]
        start = min(first, before[:, 0].min(initial=first))
        end = before[:, 2].max(initial=first + len(rigger._recording.active))
        return np.concatenate([blinks[blinks[:, 2] < start], before, blinks[blinks[:, 0] > end]])

    def _carrier_of(self, rider: int, bone: int) -> Carrier:
        """Return what a rider's mount does, whose saddle is on this bone."""
        agent = self._by_id[rider]
        trail = trail_of(self._recording, agent.index, agent.look.size)
        # It has none yet if the last bake's action served.
        done, agent.performance = agent.performance or self._own_performance(agent, trail), None
        if agent.ground is None:
            return Carrier(done.layers)
        actor = self._actors(agent.gaits, agent.template.performer, False).resized(agent.look.size)
        animated = blended(actor.clips, done.layers)
        before, after = (
            rigid(Figure(actor.skeleton, poses, trail.placement).matrix(bone))
            for poses in (animated, corrected(animated, done))
        )
        return Carrier(done.layers, after @ np.linalg.inv(before))


def _template_of(template: Template, group: CharacterGroup, person: int) -> Template:
    own = template.worn_by(person)
    return own if own.performer is group.performer else own.playing(group.performer)


def _kept_part(prepared: PreparedPart, shot: Shot) -> PreparedPart | None:
    """Return a part as the shorter `shot` has it, with those who are rigs in both."""
    if (part := prepared.part.earlier) is None:
        return None
    templates = {
        (x.population, x.character): prepared.templates.get(x.performer)
        for x in prepared.part.character_groups
    }
    found = {x.performer: templates.get((x.population, x.character)) for x in part.character_groups}
    ids = prepared.part.recording.agent_id[prepared.part.rigged]
    return prepared._replace(
        part=part._replace(rigged=part.rigged & np.isin(part.recording.agent_id, ids)),
        templates={performer: each for performer, each in found.items() if each},
        frame_start=shot.frame_start,
        shot=shot,
    )


def _copy_objects(draft: Draft, agents: list[_Agent], dresser: Dresser) -> Iterator[None]:
    """Copy all rigs, then all of each part: Blender sorts a run of like names much faster."""
    for template in dict.fromkeys(agent.template for agent in agents):
        own = [agent for agent in agents if agent.template is template]
        for member, part in zip(template.members, template.names, strict=True):
            for agent in own:
                if member not in dresser.costume(template, agent.look).members:
                    continue
                suffix = f" {part}" if agent.members else ""
                key = f"Agent {agent.id}{' Mount' * agent.is_mount}{suffix}"
                copy = draft.add(member.copy(), agent.name + suffix, key)
                agent.members.append(copy)
                yield


def _assemble(agent: _Agent, dresser: Dresser) -> None:
    """Tag and dress an agent's objects, and link them into its population's collection."""
    rig = agent.members[0]
    rig[MOUNT_OF if agent.is_mount else AGENT_ID], rig[POPULATION] = agent.id, agent.population
    dresser.dress(agent.template, agent.members, agent.look)
    for obj in agent.members:
        agent.collection.objects.link(obj)


def _add_board(agent: _Agent, actor: Actor, boards: Boards) -> Object | None:
    if not agent.script.has_board:
        return None
    board = boards.add(
        agent.members[0], agent.name, f"Agent {agent.id}", actor.skeleton.stance, actor.size
    )
    agent.collection.objects.link(board)
    agent.members.append(board)
    return board


def _key_path(
    agent: _Agent,
    roots: Stock,
    recording: Recording,
    frames: np.ndarray,
    unit: float,
    lift: np.ndarray,
    handles: int,
) -> Action:
    """Return a new action with an agent's location, rotation and presence."""
    performer, active = agent.template.performer, recording.active[:, agent.index]
    position = recording.position[:, agent.index].astype(float)
    turn = recording.heading[:, agent.index].astype(float) + performer.rotation[2]
    root = roots.draw(f"{agent.name} Path")
    if in_flock := recording.in_flock[agent.index]:
        attitude = (recording.heading, recording.pitch, recording.bank)
        heading, pitch, bank = (each[:, agent.index] for each in attitude)
        angles = eulers_of(heading, pitch, bank, performer.rotation)
        turn = angles[:, 2]
    keyed, position = padded(frames, handles, handles), padded(position, handles, handles)
    write_root(root, keyed, position, padded(turn, handles, handles, False), unit)
    if in_flock:
        write_tilt(root, keyed, padded(angles, handles, handles, False))
    write_lift(root, keyed, padded(lift, handles, handles, False), unit)
    if not active.all():
        _key_visibility(root, frames, active)
    return root


def _phase_of(agent: _Agent, recording: Recording) -> np.ndarray:
    """Return (frames,) the cycles of an agent's own gaits, timed by distance."""
    gait = (recording.gait_phase, recording.run_weight)
    phase, run = (each[:, agent.index].astype(float) for each in gait)
    performer, seconds = agent.template.performer, np.arange(len(phase)) / recording.fps
    tempos = own = np.array(agent.gaits.tempos(performer, agent.look.style.tiredness))[:, None]
    for change in agent.script.gaits:
        other = np.array(change.tempos(performer.motion))[:, None]
        tempos = tempos + change.share(seconds) * (other - own)
    return (phase + extra_cycles(phase, run, *tempos)) / agent.look.size


def _key_presence(
    agent: _Agent, visibilities: Stock, active: np.ndarray, frames: np.ndarray
) -> None:
    """Key an agent's parts as hidden on the frames when it is absent."""
    if not active.all():
        visibility = visibilities.draw(f"{agent.name} Visibility")
        _key_visibility(visibility, frames, active)
        for part in agent.members[1:]:
            if not part.hide_render:
                assign(part.animation_data_create(), visibility)


def _posed(
    agent: _Agent, actor: Actor, trail: Trail, ground: Ground, carrier: Carrier | None
) -> Performance:
    """Run the pose pass for an agent, and lay its falls over that."""
    script, aware = agent.script, agent.awareness
    walked = carried_on(
        without_falls(trail, script.tumbles), ground, *moving_ground(agent.scenario)
    )
    matched, gaze = matched_of(agent.segments or (), actor, walked), aware.gaze(walked)
    done = perform(
        actor,
        walked,
        ground,
        gaze,
        agent.look.style,
        script,
        matched,
        aware,
        agent.timed,
        carrier,
    )
    return with_falls(done, actor, trail, ground, script.tumbles) if script.tumbles else done


def _pose_signature(agent: _Agent) -> bytes:
    return Signer()(agent.signature, agent.awareness)


def _key_visibility(action: Action, frames: np.ndarray, active: np.ndarray) -> None:
    changes = np.append(True, active[1:] != active[:-1])
    for path in ("hide_viewport", "hide_render"):
        curve = channelbag_of(action).fcurves.new(path)
        write_keys(curve, frames[changes], ~active[changes], CONSTANT)
