"""Makes the clips in which a rider leaves the saddle, lands, lies and gets up."""

from dataclasses import replace

import numpy as np

from ..animation.foot_locking import UP
from ..animation.forward_kinematics import Figure
from ..animation.gestures import FADE, ONCE
from ..animation.riding import bend_trunk, move_rigidly
from ..animation.script import UNSEATING, Cue
from ..animation.skeleton import ROTATION, Clip
from ..maths.rotations import matrix_of, quaternion_of, rotated, unit
from ..maths.signals import ease, upper_envelope
from ..recording.throws import FLIGHT, SLIDE, Throw
from .ground_contact import outermost
from .riding import LEFT, like_idle, riding_clips
from .root_extraction import hips_of
from .scripts import Role, ScriptWriter
from .skills import Skills

SAMPLES = 48
AHEAD = np.array([1.0, 0.0, 0.0])
GRAVITY = 9.8
BOUNCE = 0.07  # m
ROLL, REBOUND = np.radians(42), np.radians(30)  # toward its side in the air, and on the ground
FLAIL, KICK, CURL = np.radians(65), np.radians(40), np.radians(22)
EVER = 1e6  # s


def add_throw(writer: ScriptWriter, agent: int, throw: Throw) -> None:
    """Add a throw to a rider's script. Call it after all acts, which it covers."""
    skills, script = writer.skills[agent], writer.scripts[throw.agent]
    assert script.riding
    (fall, rise), suffix = writer.shared(throw_clips, skills, script.riding.size, throw.side)
    roles = f"thrown{suffix}", "rise from throw"
    writer.roles[skills].update(zip(roles, (Role(fall), Role(rise)), strict=True))
    start, rises, covered = (
        throw.start,
        min(throw.rises, EVER),
        UNSEATING + 2 / writer.recording.fps,
    )
    cues = [
        Cue(roles[0], start, rises + covered, (UNSEATING, 0), (start, start + fall.seconds), ONCE)
    ]
    if rises < EVER:
        times = rises, throw.stands
        cues.append(Cue(roles[1], *times, (UNSEATING, FADE / 2), times, ONCE))
    script.cues += [cue._replace(moves_feet=True, is_exclusive=True) for cue in cues]


def throw_clips(skills: Skills, size: float, side: int) -> tuple[Clip, Clip]:
    """Return a fall backward and to one side, and the rise that starts where that ends.

    The root carries the body along the ground, so the hips only drop.
    """
    actor, rise = skills.actor.resized(size), skills.rise
    assert rise
    rise = replace(rise, poses=like_idle(actor, rise.poses.copy()))
    seated, lying = riding_clips(skills, size)["idle"].poses[0], rise.poses[0]
    seconds = np.linspace(0, FLIGHT + SLIDE, SAMPLES + 1)
    flown, slid = np.minimum(seconds / FLIGHT, 1), np.maximum(seconds - FLIGHT, 0) / SLIDE
    poses = seated + (lying - seated) * ease(0.9 * flown**1.2 + 0.3 * slid)[:, None, None]
    poses[..., ROTATION] = unit(poses[..., ROTATION])
    figure = Figure(actor.skeleton, poses)

    # The limbs trail behind the trunk, and come down after it.
    late, later = (np.sin(np.pi * np.minimum(seconds / (FLIGHT + x), 1)) for x in (0.2, 0.4))
    for sign, arm, limb in zip((1, -1), actor.anatomy.arms, actor.limbs, strict=True):
        is_upper = sign != side
        raised = sign * AHEAD * (0.6 if is_upper else 1.0) - 0.7 * LEFT
        figure.turn(arm[0], np.outer(FLAIL * late, raised))
        figure.turn(limb.leg.joints[0], np.outer(KICK * later * (1 if is_upper else 0.4), -LEFT))
    bend_trunk(actor, figure, np.outer(CURL * np.sin(np.pi * flown**2), LEFT))

    hips = hips_of(figure, actor.anatomy)
    high, low = hips_of(Figure(actor.skeleton, np.stack([seated, lying])), actor.anatomy)
    wanted = high + (low - high) * flown[:, None]
    toss = max(GRAVITY * FLIGHT**2 / 2, high[2] - low[2])
    wanted[:, 2] += toss * flown * (1 - flown) + BOUNCE * np.sin(np.pi * np.minimum(2 * slid, 1))
    roll = (
        ROLL * np.sin(0.8 * np.pi * flown) * (1 - ease(slid)) + REBOUND * np.sin(np.pi * slid) ** 2
    )
    moves = np.tile(np.eye(4), (len(poses), 1, 1))
    moves[:, :3, :3] = matrix_of(quaternion_of(np.outer(-side * roll, AHEAD)))
    moves[:, :3, 3] = wanted - rotated(moves[:, :3, :3], hips)
    move_rigidly(figure, moves)
    lowest = figure.skin(*outermost(skills.skin))[..., 2].min(axis=1)
    sunk = np.maximum(min(lowest[-1], 0) - lowest, 0)
    figure.shift(np.outer(upper_envelope(sunk, 1.0) * (slid < 1), UP))
    return Clip(seconds=FLIGHT + SLIDE, poses=like_idle(actor, figure.poses)), rise
