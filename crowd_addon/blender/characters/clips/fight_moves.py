"""Gathers a character's clips for fighting: its own where it has them, and else the mannequin's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ....core.actions.fight_moves import (
    BITE,
    FightMove,
    answer_time,
    find_strike,
    joined,
    release_time,
)
from ....core.actions.ground_contact import outermost
from ....core.actions.root_extraction import hips_of, split_root_motion
from ....core.actions.skills import Playable
from ....core.animation.forward_kinematics import Figure
from ....core.animation.stretch import evened
from ....core.errors import CrowdError
from ....core.maths.rotations import norm
from ....core.maths.signals import ease, smoothed
from ....core.rigging.poses import continuous
from ....core.rigging.skin import Skin, share_of
from ....core.rigging.tree import BoneTree
from ....core.scenario.combat import PERSON, FightClip, FightRole, FightStyle
from ..mannequin import falling, fighting, mannequin_clip
from ..performer import Performer
from ..props.fitting import prop_skin
from ..rig.gear import NO_GEAR, gear_of
from .clip import aligned
from .fight_choice import OWN_ROLES, named_for
from .skills import (
    borrowed,
    is_humanoid,
    mannequins_poses,
    own_playables,
    playable_names,
    rig_of,
    skin_of,
    source_of,
)

MOST = 4  # clips of a role that are found by name, as instances need poses for each
LONGEST = 4.0  # s of an attack or an answer that is found by its name
PERSONS_HIPS = 0.92  # m
SHORT_LEGS = 0.55  # of a person's stride for the height, that any body can lunge by
FLINCH = 0.04  # s into a user's clip of a hit at which the blow arrives


def own_gear(performer: Performer) -> Skin:
    """Return what a user's character holds. One that holds anything is given no weapon."""
    rig = rig_of(performer)
    return gear_of(performer, rig) if rig else NO_GEAR


def fight_moves_of(
    performer: Performer, weapon: str, named: Mapping[FightRole, Sequence[str]], fps: float
) -> dict[str, FightMove]:
    """Return a character's moves by their names. `named` has the clips that the user picked."""
    gear, moves = own_gear(performer), dict[str, FightMove]()
    is_armed = len(gear.points) > 0
    if not is_armed and is_humanoid(performer) and weapon in fighting.CARRIES:
        (held,) = borrowed(performer, skin_of(performer), f"carry {weapon}")
        gear = prop_skin(weapon.upper(), performer, skin_of(performer), held)
    names = playable_names(performer) if rig_of(performer) else []
    names = [each for each in names if not isinstance(source_of(performer, each), str)]
    # Clips that were made for empty hands would swing a borrowed weapon anyhow.
    is_own = is_armed or weapon == "fists" or not is_humanoid(performer)
    for role in OWN_ROLES:
        picked = [each for each in named.get(role, ()) if source_of(performer, each) is not None]
        found = named_for(role, weapon, names)[:MOST] if is_own or role == "death" else []
        moves |= _own_moves(performer, role, picked or found, gear, fps, is_picked=bool(picked))
    if is_humanoid(performer):
        roles = {move.timing.role for move in moves.values()}
        roles |= {"guard"} if "attack" in roles else set()  # its own start from its idle
        roles |= {"death ahead"} if "death" in roles else set()
        roles |= {"lob"} if "shoot" in roles else set()
        built_in = {**fighting.MOVES[weapon], **falling.MOVES}
        wanted = {name: move for name, move in built_in.items() if move.role not in roles}
        moves |= _borrowed_moves(performer, wanted, gear)
    return moves


def style_of(performer: Performer, moves: Mapping[str, FightMove]) -> FightStyle:
    """Return what the simulation must know of a character's moves."""
    anatomy, skin = performer.anatomy, skin_of(performer)
    arms = [
        bone for arm in anatomy.arms for bone in BoneTree(performer.skeleton.parents).branch(arm[0])
    ]
    points = Figure(performer.skeleton, performer.clips["idle"].poses[:1]).skin(*skin)[0]
    trunk = points[(share_of(skin, arms) < 0.5) & (points[:, 2] > 0.4 * performer.height)]
    clips = [move.timing for move in moves.values()]
    if source_of(performer, "cheer") is not None:
        clips.append(FightClip(name="cheer", role="cheer", seconds=3.0))
    depth = round(float(trunk[:, 0].max(initial=0.05)), 3)
    hips = float(
        hips_of(Figure(performer.skeleton, performer.clips["idle"].poses[:1]), anatomy)[0, 2]
    )
    stride = round(max(hips / PERSONS_HIPS, SHORT_LEGS * performer.height / PERSON), 3)
    return FightStyle(clips=clips, height=performer.height, depth=depth, stride=stride)


def _own_moves(
    performer: Performer, role: FightRole, names: list[str], gear: Skin, fps: float, is_picked: bool
) -> Iterator[tuple[str, FightMove]]:
    """Yield a character's own clips as moves. One that does not fit is refused if it was picked."""
    for name, playable in own_playables(performer, names, fps).items():
        contact = FLINCH if role == "hit" else 0.0
        if role in ("block", "dodge"):
            skin = joined(skin_of(performer), gear)
            contact = answer_time(performer.skeleton, skin, playable.clip)
        if role == "shoot" and is_humanoid(performer):
            contact = release_time(performer.skeleton, performer.anatomy, playable.clip)
        move, fault = _measured(performer, name, role, playable, gear, contact), ""
        if role == "attack" and move.strike is None:
            fault = "has no blow in it: no hand, foot or weapon comes quickly ahead"
        elif role == "death" and not (playable.root_motion and playable.root_motion.ends_lying):
            fault = "does not end on the ground"
        if fault and is_picked:
            raise CrowdError(
                f"Clip '{name}' of '{performer.motion.name}' {fault}. Name another under Combat, "
                f"Clips, or leave the {role} to be found"
            )
        if is_picked or not (
            fault or (role not in ("guard", "death") and move.clip.seconds > LONGEST)
        ):
            yield name, move


def _borrowed_moves(
    performer: Performer, wanted: Mapping[str, fighting.Move], gear: Skin
) -> Iterator[tuple[str, FightMove]]:
    for name, move in wanted.items():
        playable = _borrowed_move(performer, name)
        yield name, _measured(performer, name, move.role, playable, gear, move.contact)


@lru_cache(maxsize=256)
def _borrowed_move(performer: Performer, name: str) -> Playable:
    """Return one of the mannequin's moves for a body, with a fall's travel split off."""
    clip, skin, idle = mannequin_clip(name), skin_of(performer), performer.clips["idle"]
    figure, standing = (Figure(performer.skeleton, x) for x in (clip.poses, idle.poses[:1]))
    if performer.body:
        body = performer.body._replace(skeleton=evened(performer.body.skeleton))
        figure = Figure(performer.skeleton, mannequins_poses(body, name))
        home = hips_of(standing, performer.anatomy) - hips_of(figure, performer.anatomy)[0]
        figure.shift(home * (1, 1, 0))
    lowest = figure.skin(*outermost(skin))[..., 2].min(axis=1) - standing.skin(*skin)[..., 2].min()
    lift = np.full(len(lowest), -lowest[0])
    if name in falling.MOVES:  # any body may be in the air, and none is in the ground
        landed = ease((np.linspace(0, clip.seconds, len(lift)) - 0.5) / 0.3)
        lift = smoothed(np.maximum(lift - landed * (lowest + lift), -lowest), 1.0)
    figure.shift(np.outer(lift, (0, 0, 1)))
    clip, motion = replace(clip, poses=continuous(figure.poses)), None
    if name in falling.MOVES:
        clip, motion = split_root_motion(name, clip, np.zeros(3), standing, performer.anatomy, skin)
    return Playable(aligned(clip, idle), (), True, motion)


def _measured(
    performer: Performer, name: str, role: FightRole, playable: Playable, gear: Skin, contact: float
) -> FightMove:
    """Return a clip as a move, with an attack's contact and reach."""
    clip, motion = playable.clip, playable.root_motion
    path = motion.path if motion and role != "guard" else np.zeros((len(clip.poses), 3))
    timing = FightClip(
        name=name, role=role, seconds=clip.seconds, contact=round(contact, 3), path=path
    )
    if role != "attack":
        return FightMove(timing, clip, gear)
    skeleton, skin = performer.skeleton, joined(skin_of(performer), gear)
    strike = find_strike(skeleton, performer.anatomy, skin, clip, path[:, 0], performer.height)
    if strike:
        tip = Figure(skeleton, clip.poses[[strike.sample]]).skin(*strike.point)[0, 0]
        reach = float(norm(tip[:2]) + path[strike.sample, 0] - BITE * performer.height)
        contact = strike.sample / (len(clip.poses) - 1) * clip.seconds
        timing = replace(timing, contact=round(contact, 3), reach=round(reach, 3))
    return FightMove(timing, clip, gear, strike)
