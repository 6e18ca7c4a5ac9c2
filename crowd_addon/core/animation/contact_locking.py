"""Keeps feet and hands on the ground through maneuvers, as the footwork does for gaits.

A maneuver has no cycle of steps to go by, so whatever its clips rest on the floor is held there.
"""

from collections.abc import Sequence

import numpy as np

from ..maths.rotations import cross, dot, matrix_of, norm, quaternion_of, rotated, unit
from ..maths.signals import ease, runs, smoothed, upper_envelope
from .actor import Actor, Limb
from .agent_path import Trail
from .cues import strength_of
from .foot_locking import UP, FootTargets, place_foot
from .footprints import Ground
from .forward_kinematics import Figure
from .posture import DEEPEST, hanging
from .script import ManeuverSpan
from .stances import MOST_STRAY

# Meters, for a person.
SUPPORTS = np.array([(0.3, 0.15), (0.3, -0.15), (-0.3, 0.15), (-0.3, -0.15)])  # ahead, and left
RESTING, NEAR = 0.012, 0.25  # over the floor: a limb bears weight, or still follows the ground
SWINGING = 0.7  # of the body's speed; a limb that moves faster only brushes the floor
FADING = 1.2  # m/s more, at which a fade may drag a foot between two places where it rests
RELEASE = 0.25  # s before and after a maneuver in which a correction dies away
UPRIGHT_TILT = np.radians(12)  # the most that a standing body tilts with the ground
LIES_ALONG = ("crawl", "ride")  # the whole body tilts with the ground, not only the feet


def hold_on(
    actor: Actor,
    figure: Figure,
    flat: Figure,
    trail: Trail,
    ground: Ground,
    spans: Sequence[ManeuverSpan],
) -> None:
    """Keep the feet and hands that a maneuver rests on from sliding.

    `flat` plays the clips alone, as if the ground were level with the root.
    """
    shares = [np.max([strength_of(cue, trail.seconds) for cue in s.cues], axis=0) for s in spans]

    def share_of(*kinds: str) -> np.ndarray:
        own = [share for span, share in zip(spans, shares, strict=True) if span.kind in kinds]
        return np.max([0 * trail.heading, *own], axis=0)

    low, lying = share_of("duck", *LIES_ALONG), share_of(*LIES_ALONG)
    share = np.maximum(low, share_of("jump"))
    if not share.any():
        return
    floor, tilt = slope_under(trail, ground, actor.size)
    _tilt_body(actor, figure, trail, tilt * lying[:, None])
    figure.shift(np.outer((floor - trail.position[:, 2]) * low, UP))

    hands = next((span.hands for span in spans if span.hands), ())
    limbs = [*actor.limbs, *hands]
    turn = tilt * (share - lying)[:, None]
    holds = [_hold(actor, limb, figure, flat, trail, ground, share, turn) for limb in limbs]
    axes = [figure.axes(limb.leg.joints[-1]) for limb in limbs]
    _sink_to_feet(actor, figure, trail, holds)
    before = figure.poses.copy()
    for limb, hold, animated in zip(limbs, holds, axes, strict=True):
        place_foot(figure, limb, hold, animated)
    apart = np.flatnonzero(upper_envelope(1.0 * (share > 0), 2 * RELEASE * trail.fps) == 0)
    figure.set_poses(apart, before[apart])


def lay_on_slope(actor: Actor, figure: Figure, trail: Trail, ground: Ground) -> None:
    """Tilt level poses to the ground: wholly while the hips are low, and a little while upright."""
    floor, tilt = slope_under(trail, ground, actor.size)
    hips = actor.anatomy.hips or 0
    height = figure.head(hips)[:, 2] - trail.position[:, 2]
    low = ease(2 - 2 * height / max(actor.standing.head(hips)[0, 2], 1e-6))
    share = np.maximum(low, np.minimum(UPRIGHT_TILT / np.maximum(norm(tilt), 1e-9), 1))
    _tilt_body(actor, figure, trail, tilt * share[:, None])
    figure.shift(np.outer(floor - trail.position[:, 2], UP))


def slope_under(trail: Trail, ground: Ground, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the height of the plane under a body, and (frames, 3) the turn from level to it."""
    spots = SUPPORTS * size
    offsets = spots @ np.stack([trail.ahead, trail.left], axis=1)
    heights = ground(trail.position[:, None] + offsets, 0.1 * size + norm(offsets))
    grade = smoothed(heights @ spots / (spots**2).sum(axis=0), 0.06 * trail.fps)
    uphill = trail.ahead * grade[:, :1] + trail.left * grade[:, 1:]
    tilt = unit(cross(uphill, UP)) * np.arctan(norm(uphill))[:, None]
    return smoothed(heights.mean(axis=1), 0.06 * trail.fps), tilt


def _tilt_body(actor: Actor, figure: Figure, trail: Trail, tilt: np.ndarray) -> None:
    """Tilt the whole body about its root."""
    hips = actor.anatomy.hips
    if hips is not None:
        arm = figure.head(hips) - trail.position
        figure.turn(hips, tilt)
        figure.shift(rotated(matrix_of(quaternion_of(tilt)), arm) - arm)


def _hold(
    actor: Actor,
    limb: Limb,
    figure: Figure,
    flat: Figure,
    trail: Trail,
    ground: Ground,
    share: np.ndarray,
    turn: np.ndarray,
) -> FootTargets:
    leg, size = limb.leg, actor.size
    skin = leg.sole, leg.sole_bones, leg.sole_weights
    height = np.maximum(flat.skin(*skin)[..., 2].min(axis=1) - trail.position[:, 2], 0)
    near = (1 - ease(2 * height / (NEAR * size) - 1)) * ease(3 * share)
    turn, ankle = turn * near[:, None], figure.head(leg.joints[-1])
    sole = (figure.skin(*skin) - ankle[:, None]) @ matrix_of(quaternion_of(turn)).swapaxes(1, 2)

    def gaps(ankle: np.ndarray) -> np.ndarray:
        points = ankle[:, None] + sole
        under = points.copy()
        under[..., 2] = trail.position[:, 2:]
        # Over a gap this finds no floor, and gives the root's own height.
        return points[..., 2] - ground(
            under, 0.5 * actor.step + norm(under - trail.position[:, None]) / 2
        )

    over = gaps(ankle)
    level = np.where(share > 0, height, over.min(axis=1))
    points, lowest = ankle[:, None] + sole, (over[1:] + over[:-1]).argmin(axis=1)
    slip = np.diff(points, axis=0)[np.arange(len(lowest)), lowest] * [1, 1, 0]
    pace = norm(np.diff(trail.position, axis=0)) + 0.2 * size / trail.fps
    fastest = SWINGING * pace + FADING * size / trail.fps * (np.diff(share) != 0)
    rests = (np.maximum(level[1:], level[:-1]) < RESTING * size) & (norm(slip) < fastest)
    back, support = _against_slip(slip, rests, share > 0, trail.fps)
    ankle = ankle + unit(back) * np.minimum(norm(back), MOST_STRAY * limb.length)[:, None]
    gap = gaps(ankle).min(axis=1)
    ankle[:, 2] += np.maximum((height - gap) * near, -gap * support)
    return FootTargets(ankle, turn, support)


def _against_slip(
    slip: np.ndarray, rests: np.ndarray, inside: np.ndarray, fps: float
) -> tuple[np.ndarray, np.ndarray]:
    """(frames, 3) what undoes the slip, and (frames,) where that bears weight.

    `slip` and `rests` are from each frame to the next. Outside of maneuvers there is no slip.
    """
    frames = np.arange(len(inside))
    back, support = np.zeros((len(frames), 3)), np.zeros(len(frames))
    known = upper_envelope(1.0 * inside, RELEASE * fps / 2) == 0
    for first, last in runs(rests).tolist():
        own = slice(first, last + 1)
        known[own] = True
        if inside[own].any():
            way = -np.cumsum(np.r_[np.zeros((1, 3)), slip[first:last]], axis=0)
            ends = [end for end in (0, -1) if not inside[own][end]]  # the footwork has placed these
            fixed = way[ends] if ends else way.mean(axis=0, keepdims=True)
            back[own], support[own] = way - np.linspace(fixed[0], fixed[-1], len(way)), 1
    if known.any():
        at = np.flatnonzero(known)
        rank = np.interp(frames, at, np.arange(len(at)))
        before, after = back[at[np.floor(rank).astype(int)]], back[at[np.ceil(rank).astype(int)]]
        back = before + (after - before) * ease(rank % 1)[:, None]
    return back, support


def _sink_to_feet(actor: Actor, figure: Figure, trail: Trail, holds: Sequence[FootTargets]) -> None:
    drop = np.zeros(len(trail.heading))
    for limb, hold in zip(actor.limbs, holds, strict=False):
        down = figure.head(limb.leg.joints[0]) - hold.ankle
        needed = (down[:, 2] - hanging(limb.reach, down)) * (dot(down, down) > limb.reach**2)
        drop = np.maximum(drop, np.clip(needed, 0, DEEPEST * limb.length) * hold.support)
    figure.shift(np.outer(-upper_envelope(drop, 0.08 * trail.fps), UP))
