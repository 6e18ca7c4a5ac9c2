"""Decides when an agent steps. People change both stride and cadence with speed, and step to turn.

The clips are timed to that cadence, and the footwork then makes their strides fit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.deferred import inlined, kernel
from ..maths.rotations import norm
from ..maths.signals import runs, slope_at, smooth_into, smoothed
from ..maths.vectors import clamped, vec
from ..scenario.population import Character
from .actor import FOOT, Actor
from .agent_path import Root, Trail
from .footprints import Ground
from .gait_changes import GaitChange
from .layers import idle_of, sampled
from .run_ups import approaching, in_step, marks_of
from .script import ManeuverSpan
from .transitions import among_nearest

WALK_WARP, RUN_WARP = (0.5, 0.0, 1.15), (0.85, 0.45, 1.25)  # stride ~ speed ** a, from, to
TEMPO_ONLY = 0.09  # a change of speed by about this share is one of tempo, which keeps the poses
SHORTEST_FULL_STRIDE = 0.78  # of the clip's; shorter steps mix in the idle
LONGEST_STRIDE = 1.95  # leg lengths; a longer one is a lunge
STAIRS, STAIR_STRIDE = 0.55, 0.42  # the grade of a flight, and the stride on it
STAIR_WEIGHT = 0.75  # of the walk there: an idle may stand too wide for a tread
SLOWEST = 0.6  # of the walk's cadence
SHUFFLING = 0.75  # cycles a second: people take short moves in small steps, and not in slow ones
TURNING = 0.25  # m that a foot travels for each radian of a turn on the spot
SIDE_STRIDE = 0.3  # m a cycle; with more the legs would cross
RESTLESS = 0.08  # m/s of the feet's own drift, past which they step
CREEP = 0.1  # m of slower drift after which they step once
SHORTEST_REST = 0.3  # s
INTO_SWING = np.linspace(0, 0.16, 10)  # cycles past a lift-off at which a walk may start
LONGEST_CONTACT = 0.25  # s; a contact curve tells no more than this
SETTING_OFF, EAGERNESS = 3.0, 0.14  # s in which the cadence is this share more or less


class Cadence(NamedTuple):
    """Holds the timing of an agent's steps."""

    phase: np.ndarray  # (frames,) cycles
    move: np.ndarray  # (frames,) the weight of walk and run against idle
    stepping: np.ndarray  # (frames,) otherwise all feet are down
    contact: np.ndarray  # (legs, frames) about the s to a strike or lift-off; positive if planted
    pivot: np.ndarray  # (legs, frames) radians that each foot has turned on the ground


def cadence_of(
    actor: Actor,
    trail: Trail,
    ground: Ground,
    spans: Sequence[ManeuverSpan] = (),
    changes: Sequence[GaitChange] = (),
) -> Cadence:
    """Return the timing of an agent's steps along its path."""
    fps, own = trail.fps, _rates(actor, trail, actor.motion, 1.0)
    shares, rates = [change.share(trail.seconds) for change in changes], own
    for change, share in zip(changes, shares, strict=True):
        rates = rates + share * (_rates(actor, trail, change.motion, actor.scale) - own)
    rate, move, drift = rates
    stepping = _is_stepping(drift, trail.move_weight, fps)
    stepping |= trail.is_carried  # so that the feet are planted anew where the clip leaves them
    risers = risers_of(actor, trail, ground)
    risers = risers[~approaching(spans, trail.seconds[risers])]
    marks = marks_of(actor, trail, spans)
    phase = _in_whole_steps(actor, trail, rate / fps, stepping, move, risers, marks)
    # A slight, steady unevenness between the left step and the right.
    phase += 0.012 * trail.trait(1) * np.sin(2 * np.pi * phase)
    contact = usual = np.array([_contact(limb.planted, trail, phase) for limb in actor.limbs])
    for change, share in zip(changes, shares, strict=True):
        other = [_contact(planted, trail, phase) for planted in _planted_in(actor, change)]
        contact = contact + share * (np.array(other) - usual)
    contact = np.where(stepping, contact.clip(-LONGEST_CONTACT, LONGEST_CONTACT), LONGEST_CONTACT)
    return Cadence(phase, move * stepping, stepping, contact, np.zeros_like(contact))


def _rates(actor: Actor, trail: Trail, motion: Character, scale: float) -> np.ndarray:
    """Return (3, frames) what `_find_rates` finds, for gaits that are scaled by a factor."""
    natural, longest, least = motion.walk_speed / motion.walk_stride, math.inf, 0.0
    if len(actor.limbs) == 2:
        # An outsized foot adds to the leg as it rolls.
        longest = LONGEST_STRIDE * (actor.limbs[0].length + FOOT * (actor.bulk - actor.size) / 2)
        longest = max(longest, SHORTEST_FULL_STRIDE * motion.walk_stride * scale)
        least = min(SHUFFLING / math.sqrt(actor.size), natural)
    gaits = motion.walk_speed, motion.walk_stride, motion.run_speed, motion.run_stride
    habit = 1 + 0.03 * trail.trait(0)
    own = _Walker(*map(float, (*(x * scale for x in gaits), longest, least, actor.size, habit)))
    room, rates = np.empty((2, 3, len(trail.heading)))
    _find_rates(own, trail.root, trail.is_walking, room, rates[0], rates[1], rates[2])
    return np.asarray(rates)


def _planted_in(actor: Actor, change: GaitChange) -> list[dict[str, np.ndarray]]:
    """Return for each leg when it is planted in the walk and the run of a change."""
    strides = {"walk": change.motion.walk_stride, "run": change.motion.run_stride}
    planted = {
        gait: actor.planted_in(change.roles[gait], stride * actor.scale, gait == "walk")
        for gait, stride in strides.items()
        if gait in change.roles
    }
    return [{gait: legs[leg] for gait, legs in planted.items()} for leg in range(len(actor.limbs))]


def _contact(planted: dict[str, np.ndarray], trail: Trail, phase: np.ndarray) -> np.ndarray:
    walking = sampled(planted["walk"], phase)
    running = sampled(planted.get("run", planted["walk"]), phase)
    return walking + (running - walking) * trail.run_weight


class _Walker(NamedTuple):
    """Holds what an agent's cadence follows from, besides its path."""

    walk_speed: float
    walk_stride: float
    run_speed: float
    run_stride: float
    longest: float  # m of a walking stride
    least: float  # cycles a second
    size: float
    habit: float  # by which its strides are longer than its clips'


@kernel
def _find_rates(
    own: _Walker,
    root: Root,
    is_walking: np.ndarray,
    room: np.ndarray,
    rate: np.ndarray,
    move: np.ndarray,
    drift: np.ndarray,
) -> None:
    """Fill in the cycles a second, the weight of the steps, and how fast the feet must move."""
    raw, turning, aside, natural = room[0], room[1], room[2], own.walk_speed / own.walk_stride
    for frame in range(len(rate)):
        raw[frame] = abs(slope_at(root.heading, frame)) * root.fps * is_walking[frame]
        drift[frame] = abs(vec(root.velocity, frame).dot(vec(root.left, frame)))
    smooth_into(raw, 0.1 * root.fps, turning)
    smooth_into(drift, 0.15 * root.fps, aside)
    for frame in range(len(rate)):
        speed, steep = root.speed[frame], min(abs(root.grade[frame]) / STAIRS, 1.0) ** 1.5
        stride = min(own.walk_stride * _warp(speed / own.walk_speed, WALK_WARP), own.longest)
        if own.run_speed and root.run[frame]:
            running = own.run_stride * _warp(speed / own.run_speed, RUN_WARP)
            stride += (running - stride) * root.run[frame]
        stride *= own.habit
        stride += min(STAIR_STRIDE * own.walk_stride - stride, 0.0) * steep
        least = max(natural * min(SLOWEST + 0.3 * turning[frame], 1.2), own.least)
        least = max(least, min(aside[frame] / (SIDE_STRIDE * own.size), 1.7 * natural))
        rate[frame] = max(speed / max(stride, 1e-3), least)
        fits = speed / rate[frame] / (SHORTEST_FULL_STRIDE * own.walk_stride)
        raw[frame] = fits + (max(fits, STAIR_WEIGHT) - fits) * steep
        drift[frame] = speed / own.size + TURNING * turning[frame]
    smooth_into(raw, 0.1 * root.fps, move)
    for frame in range(len(rate)):
        weight = min(root.move[frame], clamped(move[frame], 0.0, 1.0))
        move[frame] = 1.0 if weight > 1 - 1e-6 else weight


@inlined
def _warp(pace: float, warp: tuple[float, float, float]) -> float:
    """Return by how much a clip's stride grows at this share of its speed."""
    change = math.log(max(pace, 1e-9))
    change -= TEMPO_ONLY * math.tanh(change / TEMPO_ONLY)
    return clamped(math.exp(warp[0] * change), warp[1], warp[2])


def _is_stepping(drift: np.ndarray, move: np.ndarray, fps: float) -> np.ndarray:
    stepping = (drift > RESTLESS) | (move > 0.02)
    crept = np.cumsum(np.where(stepping | (drift < 0.005), 0, drift)) / fps // CREEP
    stepping[1:] |= crept[1:] != crept[:-1]
    for first, end in runs(stepping):  # long enough for each foot to move once
        short = max(round(0.9 * fps) - (end - first), 0) if end < len(stepping) else 0
        stepping[max(first - short // 3, 0) : end + short - short // 3] = True
    for first, end in runs(~stepping):
        stepping[first:end] = (
            first > 0 and end < len(stepping) and end - first < SHORTEST_REST * fps
        )
    return stepping


def risers_of(actor: Actor, trail: Trail, ground: Ground) -> np.ndarray:
    """Return the frames in which the body passes from one tread to the next."""
    floor = ground(trail.position, np.full(len(trail.position), actor.step))
    jumps = np.abs(np.diff(floor)) > 0.05 * actor.size + 1.1 * norm(
        np.diff(trail.position[:, :2], axis=0)
    )
    return np.flatnonzero(jumps & (len(actor.limbs) == 2))


def _first_step(
    actor: Actor, trail: Trail, lifts: np.ndarray, gains: np.ndarray, move: np.ndarray, first: int
) -> float:
    """Return the phase, early in either foot's swing, at which the walk is most like the idle."""
    at = np.arange(first, min(first + round(trail.fps), len(move)))
    starts, walk = (lifts[:, None] + INTO_SWING).ravel(), actor.clips["walk"]
    loops = (starts[:, None] + np.cumsum(gains[at])) / walk.cycles + walk.strike
    idle, time = idle_of(actor.clips, trail)
    # After a stop the idle's time is not settled yet. It is then fitted to this step.
    has_stopped = (move[:first] == 1).any()
    standing = (
        actor.shapes.of(idle).mean(axis=0) if has_stopped else actor.shapes.at(idle, time[at])
    )
    fading = np.abs(np.diff(move[at], prepend=0)) + 1e-3
    way = among_nearest(actor.shapes.at("walk", loops), standing, fading, trail.draw(10, first))
    return float(starts[way])


def _in_whole_steps(
    actor: Actor,
    trail: Trail,
    gains: np.ndarray,
    stepping: np.ndarray,
    move: np.ndarray,
    risers: np.ndarray,
    marks: dict[int, float],
) -> np.ndarray:
    """Return phases in which a walk starts on a lift, and lands at each riser and at its end.

    `marks` are phases to reach by some frames.
    """
    lifts, strikes = actor.lifts, actor.strikes
    phase = np.full(len(gains), trail.gait_phase[0])
    gains = gains.copy()
    for first, end in runs(stepping):
        begun, start = first, phase[first]
        if first > 0 or trail.move_weight[0] == 0:
            # Those who set off together from the same pose must not march in step.
            since = np.minimum(np.arange(end - first) / (SETTING_OFF * trail.fps), 1)
            gains[first:end] *= 1 + EAGERNESS * trail.trait(2) * np.sin(np.pi * since)
            start += (_first_step(actor, trail, lifts, gains, move, first) - start) % 1
            phase[max(first - 2, 0) :] = start  # while the walk has no weight
        passed = sorted(
            frame + 1 for frame in {*risers.tolist(), *marks} if first <= frame < end - 1
        )
        for landing in [*passed, end]:
            steps = gains[first:landing].copy()
            if landing < end and steps.sum() < 0.25:  # two treads at a time
                continue
            if landing < end and landing - 1 in marks:
                steps = in_step(steps, marks[landing - 1] - start)
            elif landing < len(gains):
                last = np.clip(1 - (steps.sum() - np.cumsum(steps)) / 2, 0, 1) * steps
                miss = (strikes - start - steps.sum() + 0.5) % 1 - 0.5
                # Rather a step more than one less, which would make the others lunges.
                best = np.maximum(miss, -2 * miss).argmin()
                steps += last * np.clip(miss[best] / last.sum(), -0.5, 1.0)
            phase[first:landing] = start + np.cumsum(steps)
            first, start = landing, phase[landing - 1]
        phase[begun:end] = smoothed(phase[begun:end], 0.15 * trail.fps)  # the tempo never jumps
        phase[end:] = start
    return phase
