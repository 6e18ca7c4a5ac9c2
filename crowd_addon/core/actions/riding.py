"""Fits a rider's body to a saddle, as one clip for each of the mount's gaits."""

from dataclasses import replace

import numpy as np

from ..animation.actor import Actor, Limb
from ..animation.foot_locking import UP
from ..animation.forward_kinematics import Figure
from ..animation.ik import bend_limb
from ..animation.riding import bend_trunk, move_rigidly
from ..animation.script import Riding
from ..animation.skeleton import ROTATION, Clip
from ..maths.rotations import (
    dot,
    matrix_of,
    norm,
    quaternion_of,
    rotated,
    turn_between,
    turn_of_matrix,
    unit,
)
from ..recording.throws import Throw
from .saddles import Saddle
from .scripts import Role, ScriptWriter
from .skills import Skills

SIZE_RATIO = 1.1  # between the sizes that clips are fitted for; the mount's size makes up the rest
LEFT = np.array([0.0, 1.0, 0.0])
# Meters for a person, which scale with the body.
FLESH, KNEE, ANKLE = 0.085, 0.045, 0.05  # from a joint to the saddle or the barrel
REINS = np.array([0.33, 0.07, 0.11])  # from the hips to the left wrist
THIGH, SHIN = np.radians(48), np.radians(-16)  # ahead of straight down
SPREADS = np.radians(np.arange(-12, 76, 2))  # that are tried for a thigh and a shin
HEELS_DOWN, TOES_OUT = np.radians(10), np.radians(14)
LEANS = {"idle": 0.0, "walk": np.radians(3), "run": np.radians(24)}
ABSORBED = 0.85  # of the saddle's turn, which the trunk makes up for
GIVE = 1.1  # radians by which the trunk folds, for each meter that the seat is low or surges
HEAD_UP = 0.7  # of the lean, which the neck makes up for


def fitted_size(size: float | np.ndarray) -> np.ndarray:
    """Return the size for which the clips of a rider of this size are fitted."""
    return SIZE_RATIO ** np.rint(np.log(size) / np.log(SIZE_RATIO))


def add_riding(writer: ScriptWriter, agent: int, throw: Throw | None) -> None:
    """Seat an agent on its mount, until any throw. Call it before any act is written."""
    skills, size = writer.skills[agent], float(fitted_size(writer.sizes[agent]))
    assert skills.saddle
    clips, suffix = writer.shared(riding_clips, skills, size)
    roles = {gait: f"ride {gait}{suffix}" for gait in clips}
    writer.roles[skills].update({roles[gait]: Role(clip) for gait, clip in clips.items()})
    seat = skills.saddle.point * writer.sizes[agent] / size
    riding = Riding(roles, size, seat, *((throw.start, throw.stands) if throw else ()))
    writer.scripts[int(writer.recording.agent_id[agent])].riding = riding


def riding_clips(skills: Skills, size: float) -> dict[str, Clip]:
    """Return a rider's clips by the mount's gait, each with that gait's timing."""
    actor, saddle = skills.actor.resized(size), skills.saddle
    assert saddle
    pose, clips = _astride(actor, saddle), {}
    for gait, moves in saddle.moves.items():
        figure = Figure(actor.skeleton, np.repeat(pose, len(moves), axis=0))
        move_rigidly(figure, moves)
        seats = rotated(moves[:, :3, :3], saddle.point) + moves[:, :3, 3]
        off = seats - seats.mean(axis=0)
        lean = LEANS[gait] - GIVE * (off[:, 2] + off[:, 0])
        turns = np.outer(lean, LEFT) - ABSORBED * turn_of_matrix(moves[:, :3, :3])
        bend_trunk(actor, figure, turns)
        for bone in actor.anatomy.neck:
            figure.turn(bone, np.outer(lean, LEFT) * -HEAD_UP / len(actor.anatomy.neck))
        # The hands are steadier than the seat, and go forward with the chest.
        _take_reins(actor, figure, _hips(actor, figure) - 0.5 * off, LEANS[gait])
        clips[gait] = replace(saddle.clips[gait], poses=like_idle(actor, figure.poses), extras={})
    return clips


def like_idle(actor: Actor, poses: np.ndarray) -> np.ndarray:
    """Give poses the idle's quaternion signs, as Blender blends quaternions as they are."""
    alike = dot(poses[..., ROTATION], actor.standing.poses[0, :, ROTATION])
    poses[..., ROTATION] *= np.where(alike < 0, -1, 1)[..., None]
    return poses


def _hips(actor: Actor, figure: Figure) -> np.ndarray:
    return np.mean([figure.head(limb.leg.joints[0]) for limb in actor.limbs], axis=0)


def _astride(actor: Actor, saddle: Saddle) -> np.ndarray:
    """Return (1, bones, 10) a pose on the standing mount, with the legs round its barrel."""
    figure = Figure(actor.skeleton, actor.standing.poses)
    # An idle may stand with its hips turned or tilted, and its trunk bent.
    left, right = (figure.head(limb.leg.joints[0]) for limb in actor.limbs)
    square = np.eye(4)[None]
    square[:, :3, :3] = matrix_of(quaternion_of(turn_between(left - right, LEFT[None])))
    move_rigidly(figure, square)
    shoulders = [figure.head(arm[0]) for arm in actor.anatomy.arms]
    bend_trunk(actor, figure, turn_between(shoulders[0] - shoulders[1], LEFT[None]))
    figure.shift(saddle.point + FLESH * actor.bulk * UP - _hips(actor, figure))
    for side, limb in zip((1, -1), actor.limbs, strict=True):
        _wrap_leg(actor, figure, saddle, limb, side)
    return figure.poses


def _wrap_leg(actor: Actor, figure: Figure, saddle: Saddle, limb: Limb, side: int) -> None:
    """Lay a thigh and its shin against the barrel, with the heel down."""
    hip, knee, foot = limb.leg.joints[0], limb.leg.joints[1], limb.leg.joints[-1]
    axis = saddle.point - saddle.half_depth * UP
    for top, end, ahead, margin in ((hip, knee, THIGH, KNEE), (knee, foot, SHIN, ANKLE)):
        start, now = figure.head(top), figure.head(end) - figure.head(top)
        ways = np.c_[
            np.sin(ahead) * np.cos(SPREADS),
            side * np.sin(SPREADS),
            -np.cos(ahead) * np.cos(SPREADS),
        ]
        radii = np.array([saddle.half_width, saddle.half_depth]) + margin * actor.bulk
        places = start + ways * norm(now) * np.array([0.8, 1.0])[:, None, None] - axis
        room = norm(places[..., 1:] / radii).min(axis=0)
        best = (room >= min(1.0, room.max())).argmax()
        figure.turn(top, turn_between(now, ways[best, None]))
    turn = matrix_of(quaternion_of(side * TOES_OUT * UP - HEELS_DOWN * LEFT))
    toes = unit(rotated(actor.standing.axes(foot), limb.side))
    level = matrix_of(quaternion_of(turn_between(toes, LEFT[None]))) @ actor.standing.axes(foot)
    figure.turn(foot, turn_of_matrix(turn @ level @ figure.axes(foot).swapaxes(1, 2)))


def _take_reins(actor: Actor, figure: Figure, hips: np.ndarray, lean: float) -> None:
    """Put both wrists over the withers, as far as the arms reach."""
    for side, arm in enumerate(actor.anatomy.arms):
        joints = arm[0], arm[1], arm[-1]
        shoulder, elbow, wrist = map(figure.head, joints)
        length = norm(elbow - shoulder) + norm(wrist - elbow)
        reins = (REINS + lean * np.array([0.25, 0, 0])) * (1, 1 - 2 * side, 1) * actor.bulk
        reins[1] = np.copysign(max(abs(reins[1]), 0.45 * abs(shoulder - hips)[0, 1]), reins[1])
        way = hips + reins - shoulder
        goal = shoulder + unit(way) * np.minimum(norm(way), 0.92 * length)[:, None]
        bend_limb(figure, joints, actor.arm_axes(side)[0], goal)
